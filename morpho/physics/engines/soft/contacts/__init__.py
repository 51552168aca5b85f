"""Self-collision. Balls under a body's surface move with its cells, and may not enter each other.

`balls` holds them, `search` lists the pairs that are near, and `impulses` stops those that meet.
"""
