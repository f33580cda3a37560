"""The `epig` command: `cli` finds the subcommand, which has a module of its own."""
