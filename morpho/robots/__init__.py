"""The robot problem: encodings, tasks, and scoring robots."""
