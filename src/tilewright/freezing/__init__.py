"""Tells PyInstaller what a frozen game needs."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
