"""The window of `tilewright play`, and what stands in for it without a display."""
