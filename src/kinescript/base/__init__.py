"""The error record, the limits and a bounded cache, which every other package uses."""
