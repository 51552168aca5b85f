"""Searches over genomes of the user's own, from plain functions."""
