"""The encoding of a body that does not evolve, such as one from a URDF."""
