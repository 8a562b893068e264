"""Tiled's maps, tilesets, templates, projects and worlds, in XML and JSON."""
