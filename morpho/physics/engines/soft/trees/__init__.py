"""Soft trees: each link is a lattice of cells, which ties hold to its parent."""
