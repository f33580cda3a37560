"""Runs before any pack loads: hides a pip-installed ``epig``, which a ComfyUI user does not have."""

import sys

sys.modules["epig"] = None
