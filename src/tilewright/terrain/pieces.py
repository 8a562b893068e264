"""The Sentinel's objects, and the rules by which they stack."""

from dataclasses import dataclass
from enum import IntEnum

from tilewright.errors import NOWHERE, MapError, Place, quoted
from tilewright.model.values import Cell

SLOTS = 64
EYE_HEIGHT = 224 / 256
"""How far above its feet the game holds an object to be."""


class PlacementError(MapError):
    """A placement, removal or edit that the rules refuse. Nothing has changed."""


def tile_place(x: object, z: object) -> Place:
    return Place(detail=f"tile ({x}, {z})")


class Kind(IntEnum):
    """The game's object types."""

    ROBOT = 0
    """A body for the player."""
    SENTRY = 1
    """A lesser enemy."""
    TREE = 2
    """A tree."""
    BOULDER = 3
    """A boulder, on which things can stand."""
    MEANIE = 4
    """A tree that an enemy has turned against the player."""
    SENTINEL = 5
    """The chief enemy."""
    TOWER = 6
    """The tower that the Sentinel stands on."""

    @classmethod
    def of(cls, kind: int | str) -> "Kind":
        """A kind from its number or its name."""
        try:
            return cls[kind.upper()] if isinstance(kind, str) else cls(kind)
        except (KeyError, ValueError):
            remedy = f"Use one of {', '.join(each.label for each in cls)}."
            raise MapError(NOWHERE, f"{quoted(kind)} is not a kind of object", remedy) from None

    @property
    def label(self) -> str:
        """Its name, as a sentence would have it."""
        return "Sentinel" if self is Kind.SENTINEL else self.name.lower()

    @property
    def energy(self) -> int:
        """The units of energy that it is worth in the game."""
        return (3, 3, 1, 2, 1, 4, 0)[self]


PLATFORMS = {Kind.BOULDER: 0.5, Kind.TOWER: 1.0}
"""The kinds that carry other objects, and how high."""


@dataclass(frozen=True)
class Piece:
    """An object on a tile."""

    slot: int
    """Its index in the game's table of objects, from 0 to 63."""
    kind: Kind
    """What it is."""
    x: int
    """The x of its tile."""
    z: int
    """The z of its tile."""
    altitude: float
    """The altitude of its feet. The bottom object of a stack has the ground's."""
    yaw: int = 0
    """The way that it faces: clockwise from the z axis, seen from above. 256 is a full turn."""
    below: int | None = None
    """The slot of the object that it stands on."""
    turn: int = 0
    """How far an enemy turns at a time."""
    timer: int = 0
    """The count before an enemy first turns."""

    @property
    def tile(self) -> Cell:
        """The tile that it stands on."""
        return self.x, self.z

    @property
    def eye(self) -> tuple[float, float, float]:
        """The point that it sees from."""
        return self.x + 0.5, self.altitude + EYE_HEIGHT, self.z + 0.5

    @property
    def height(self) -> int:
        """The game's `256 * y_hi + y_lo`."""
        return round(256 * (self.altitude + EYE_HEIGHT))

    @property
    def flags(self) -> int:
        """The game's byte: 0 on the ground, else 64 plus the slot beneath."""
        return 0 if self.below is None else SLOTS + self.below


class Stacks:
    """The slots, and which is on top at each tile. The ground is the caller's to check."""

    def __init__(self) -> None:
        self.pieces: dict[int, Piece] = {}
        self.tops: dict[Cell, int] = {}

    def top(self, tile: Cell) -> Piece | None:
        return self.pieces[self.tops[tile]] if tile in self.tops else None

    def stack(self, tile: Cell) -> list[Piece]:
        pieces, slot = [], self.tops.get(tile)
        while slot is not None:
            pieces.append(self.pieces[slot])
            slot = pieces[-1].below
        return pieces

    def fitted(self, kind: Kind, tile: Cell, ground: float, slot: int | None = None) -> Piece:
        """The piece as it would stand on a tile. It is not there until it is `put`."""
        place, top = tile_place(*tile), self.top(tile)
        if top is not None and top.kind not in PLATFORMS:
            cause = f"nothing can stand on a {top.kind.label}"
            raise PlacementError(place, cause, "Stack on a boulder or a tower.")
        if slot is None:
            slot = self._free_slot(kind, place)
        if top is None:
            return Piece(slot, kind, *tile, ground)
        return Piece(slot, kind, *tile, top.altitude + PLATFORMS[top.kind], below=top.slot)

    def put(self, piece: Piece) -> Piece:
        self.pieces[piece.slot], self.tops[piece.tile] = piece, piece.slot
        return piece

    def take(self, tile: Cell) -> Piece:
        if tile not in self.tops:
            cause = "there is nothing to remove"
            raise PlacementError(tile_place(*tile), cause, "Choose a tile with an object.")
        piece = self.pieces.pop(self.tops.pop(tile))
        if piece.below is not None:
            self.tops[tile] = piece.below
        return piece

    def _free_slot(self, kind: Kind, place: Place) -> int:
        if kind is Kind.SENTINEL and 0 in self.pieces:
            cause = f"slot 0, the Sentinel's, holds the {self.pieces[0].kind.label}"
            raise PlacementError(place, f"{cause} at {self.pieces[0].tile}", "Remove that first.")
        wanted = {Kind.SENTINEL: range(1), Kind.SENTRY: range(1, SLOTS)}
        for slot in wanted.get(kind, reversed(range(SLOTS))):
            if slot not in self.pieces:
                return slot
        cause = f"none of the {SLOTS} slots is free for a {kind.label}"
        raise PlacementError(place, cause, "Remove an object first.")
