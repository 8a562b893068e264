"""Tiles that join up by rules: LDtk's auto-layers, Tiled's terrains and Automapping, and sheets."""
