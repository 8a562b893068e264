"""Broken, oversize and oddly saved files, and inputs at ten times the usual size."""
