"""Reading and writing files. A format's quirks end in its reader."""
