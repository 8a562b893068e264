"""The art of the farm example."""
