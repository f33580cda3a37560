"""`python -m epig` is the `epig` command."""

import sys

from .core.cli import main

sys.exit(main())
