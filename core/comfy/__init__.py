"""A ComfyUI server from outside: its HTTP API, graphs in API format, and binding a row to a workflow."""
