"""Ready-made robots, which install as `morpho.bodies`."""
