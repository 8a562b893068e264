"""Zstandard, which Python has had since 3.14."""

import sys
from collections.abc import Iterator

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["inflate", "zstd"]


def inflate(packed: bytes, most: int) -> Iterator[bytes]:
    """Pieces of at most that many bytes. Raises `ValueError` if the data is damaged."""
    stream = zstd.ZstdDecompressor()
    try:
        while not stream.eof and (piece := stream.decompress(packed, most)):
            yield piece
            packed = b""
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from None
    if not stream.eof:
        raise ValueError("it is truncated")
