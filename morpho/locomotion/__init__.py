"""The robot problem: tasks that turn a trajectory into a fitness."""
