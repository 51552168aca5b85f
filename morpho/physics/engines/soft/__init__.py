"""The soft-body engine: each link is a lattice of elastic cells, stepped by a Numba kernel."""
