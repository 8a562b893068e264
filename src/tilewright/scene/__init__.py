"""A running map: the clock, actors, behaviours, rooms and saves. It needs no pygame."""
