"""What the panels say about a landscape and its tiles."""

from tilewright.errors import MapError
from tilewright.terrain import SHAPE_NAMES, Landscape, Piece
from tilewright.terrain.pieces import SLOTS
from tilewright.terrain.table import OBJECT_BITS, offset_of


def table_of(land: Landscape) -> bytes | None:
    """The game's table for a landscape, or `None` if it cannot hold it."""
    try:
        return land.to_bytes()
    except MapError:
        return None


def describe_landscape(land: Landscape, name: str) -> list[str]:
    lines = [f"Landscape {name}", f"{len(land.objects)} of {SLOTS} slots in use"]
    return [*lines, f"Secret code {land.secret_code}"] if land.secret_code else lines


def describe_tile(land: Landscape, table: bytes | None, x: int, z: int) -> list[str]:
    shape = land.shapes[z, x]
    lines = [f"Tile ({x}, {z}): altitude {land[x, z]:.4g}, shape {shape}, {SHAPE_NAMES[shape]}"]
    if table is not None:
        offset = offset_of(x, z)
        lines.append(f"Byte {offset} is 0x{table[offset]:02X}:  {_decoded(table[offset])}")
    return lines + [_describe_piece(piece) for piece in land.stack(x, z)]


def _decoded(byte: int) -> str:
    if byte >= OBJECT_BITS:
        return f"11 = an object,  {byte - OBJECT_BITS:06b} = slot {byte - OBJECT_BITS}"
    altitude, shape = divmod(byte, 16)
    return f"{altitude:04b} = altitude {altitude},  {shape:04b} = shape {shape}"


def _describe_piece(piece: Piece) -> str:
    base = "the ground" if piece.below is None else f"slot {piece.below}"
    facts = f"altitude {piece.altitude:.4g}, yaw {piece.yaw}, energy {piece.kind.energy}"
    return f"    Slot {piece.slot}: {piece.kind.label} on {base}, {facts}"
