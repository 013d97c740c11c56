"""Built-ins that compute values: maths, strings, arrays, colours, noise and data."""
