"""Defaults and limits of the settings. Node schemas and the command line read them without loading anything else."""

STRATEGIES = ("visual", "paper")
DEFAULT_K = 3
GAMMA = 2.0
MAX_K = 20
MAX_INTENSITY = 2.0
MAX_WEIGHT = 2.0
MAX_LISTED = {"keep": 20, "ban": 5000}
