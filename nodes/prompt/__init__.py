"""The prompt nodes."""

NODES: list[type] = []
