"""Robots as TOML and as plain data."""
