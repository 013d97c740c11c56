"""What a running script works with: values, stored state, animation and input."""
