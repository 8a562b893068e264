"""Collision, bodies, controllers, paths and sight. Nothing here draws or reads keys."""
