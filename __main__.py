"""`python -m epig` is the `epig` command."""

import sys

from .core.commands.cli import main

sys.exit(main())
