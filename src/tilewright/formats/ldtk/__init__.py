"""LDtk projects, from version 0.9 on."""
