"""Many pictures at once: plans, result folders, and rendering on one server or on Dask."""
