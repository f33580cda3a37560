"""Everything EPIG does, with no knowledge of ComfyUI."""
