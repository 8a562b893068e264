"""The window of `tilewright terrain`."""
