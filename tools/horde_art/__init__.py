"""The art of the horde example."""
