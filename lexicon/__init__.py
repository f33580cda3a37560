"""The word data that EPIG ships, and readers for the files that users bring."""
