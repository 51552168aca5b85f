"""Making voxel robots: by hand, and from the genomes of the built-in encodings."""
