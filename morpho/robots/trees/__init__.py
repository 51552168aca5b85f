"""Trees of boxes and their brains: how they are grown, mutated and developed into robots."""
