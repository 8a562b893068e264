"""From the model and a camera to pixels. Only `surfaces` and `view` import pygame."""
