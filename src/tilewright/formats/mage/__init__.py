"""The MAGE maps of Blaze, with two layers of bytes or three."""

MAGIC = b"MAGE"
