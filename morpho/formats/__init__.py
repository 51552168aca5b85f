"""Robots to and from files."""
