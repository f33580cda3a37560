"""Many images at once: plans, ComfyUI graphs and client, the result store and the report."""
