"""Voxel robots: each voxel is one cell, which shares its nodes with those that it is bonded to."""
