"""Everything that the user sees: the PyBullet window, videos, reports and the progress bar."""
