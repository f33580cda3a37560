"""A batch's report: how well its pictures cover the plane, and whether their light and colour follow the targets."""
