"""Problems, search algorithms and the loop. It knows nothing of robots."""
