"""Robots and a world in, trajectories out. One module or folder per engine."""
