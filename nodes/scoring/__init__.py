"""Nodes that score images, and pick, plot and lay them out."""
