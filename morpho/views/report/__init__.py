"""Reports, which are single HTML pages that open offline. Their figures can also be saved as files."""
