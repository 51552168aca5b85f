"""What a robot is, and how it grows and mutates. No physics, no files."""
