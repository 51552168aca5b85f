"""The report: one page that opens offline, and the same figures as files."""
