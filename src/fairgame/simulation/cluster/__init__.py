"""Plays runs on a Dask cluster."""
