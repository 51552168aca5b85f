"""`evolve`, `load`, `evaluate` and the settings: wires problems to algorithms."""
