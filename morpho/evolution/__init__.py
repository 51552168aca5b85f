"""Search algorithms, the loop, workers and the run store. Knows nothing of robots."""
