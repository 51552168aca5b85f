"""Runs: their folders and stores, champion files, seed sets and experiments."""
