"""The art of the digging example."""
