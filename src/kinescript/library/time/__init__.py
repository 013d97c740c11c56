"""Built-ins for clocks, timers, curves and animation."""
