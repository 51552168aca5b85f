"""What the user sees: the PyBullet window, videos and the progress bar."""
