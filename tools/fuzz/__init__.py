"""Damage sound files in ways that keep their syntax, and see that only `MapError` escapes."""
