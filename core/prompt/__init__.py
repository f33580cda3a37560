"""Reading a prompt's syntax and roles, and inserting words without disturbing it."""
