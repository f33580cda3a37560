"""The nodes that make targets and enrich prompts."""
