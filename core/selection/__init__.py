"""Choosing descriptors for a target."""
