"""Getting builds and matches done: on this machine's cores, or on a Dask cluster."""
