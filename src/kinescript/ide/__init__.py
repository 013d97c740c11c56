"""Help for editors: completion and hover, the language server and highlighting."""
