"""Voxel robots: bodies that are grids of small cubes of soft materials."""
