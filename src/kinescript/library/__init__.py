"""The built-ins, by subject. Every module here is loaded by `registry.builtins()`, so a new one needs no listing."""
