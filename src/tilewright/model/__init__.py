"""Maps as data, whatever file they came from. Nothing here reads files or draws."""
