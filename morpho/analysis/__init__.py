"""Tables, curves, charts and statistics of what searches found."""
