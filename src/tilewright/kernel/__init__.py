"""The C inner loops and their binding. They hold no rules and read no files."""
