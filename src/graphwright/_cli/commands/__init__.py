"""A file per command, or per group of commands. Importing one registers it."""
