"""The behaviour language: its parser, compiler and lint. It needs only the model."""
