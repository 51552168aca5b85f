"""Reading and writing the robot files of other programs: URDF, NNDF, SDF and MJCF."""
