"""The values of scripts: their kinds, conversions, operators and printed forms."""
