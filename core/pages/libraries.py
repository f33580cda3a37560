"""The libraries that a report needs, and that nothing else loads."""

from importlib import import_module

from ...errors import needs


def import_libraries() -> None:
    """Say which one is missing, before a report's own modules fail on it."""
    for module in ("pandas", "scipy.stats", "matplotlib.figure", "jinja2"):
        with needs(module.partition(".")[0]):
            import_module(module)
