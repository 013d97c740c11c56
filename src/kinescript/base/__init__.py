"""What every other package may use: errors with their places, the limits on a script, and a bounded cache."""
