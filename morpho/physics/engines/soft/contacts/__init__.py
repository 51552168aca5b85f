"""Self-collision. The cells at a body's surface hold balls, which may not enter the surface's faces.

`shapes` describes both, `search` lists the pairs that are near, and `impulses` stops those that meet.
"""
