"""From the model to a tree of `Part`s, and from that tree to TMX or TMJ."""
