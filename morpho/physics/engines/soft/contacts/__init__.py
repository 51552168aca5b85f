"""Self-collision. Balls lie just under a body's surface and move with its cells, and may not enter each other.

`balls` holds them, `search` lists the pairs that are near, and `impulses` stops those that meet.
"""
