"""The rigid engine, which steps a different robot in each lane of a vector.

A step places the links (`kinematics`), finds where they meet the ground (`contacts`, `blocks`), factors the
mass matrix (`dynamics`), finds the impulses of the motors and contacts (`solver`), and moves on (`motion`).

The lanes share every loop, which runs over whatever any lane needs. A lane adds exactly 0 for what it lacks,
and its own terms come in its own order, so its numbers never depend on the other lanes.
"""
