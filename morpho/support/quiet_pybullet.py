"""Importing PyBullet without the banner that it prints from C."""

from morpho.support.silence import silenced

__all__ = ["pybullet"]

with silenced():
    import pybullet
