"""One module for each `epig` command."""
