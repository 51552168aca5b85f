"""Running jobs on worker processes, on this machine or on a Dask cluster."""
