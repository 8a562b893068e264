"""The statements that a behaviour can hold: the built-in ones, and the register of a game's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

from tilewright.model.cell_layer import CellLayer
from tilewright.model.keywords import normalize
from tilewright.script.names import Clip, Fill, FlagName, LocationRef, TerrainName
from tilewright.script.parser import Opcode

Value = int | float | bool | str
Comparison = Literal["==", "=", "!=", "<", "<=", ">", ">="]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Action = TypeVar("_Action")

REGISTERED: dict[str, Opcode] = {}


def opcode(function: _Function) -> _Function:
    """Let every scene made afterwards call a function from behaviours, by its name.

    It takes an `Action`, then parameters annotated `int`, `float`, `bool`, `str`, `Tile` or a
    `Literal`. Returning `False` skips the statements up to the next `else`.
    """
    name = function.__name__.rstrip("_")
    REGISTERED[normalize(name)] = Opcode(name, function)
    return function


class Builtins(ABC, Generic[_Action]):
    """The built-in statements. Their signatures are the grammar, and a scene implements them."""

    @abstractmethod
    def warp(
        self,
        action: _Action,
        to: LocationRef | None = None,
        *,
        room: str | None = None,
        map: str | None = None,
    ) -> None:
        """Take the actor to a place, room or file."""

    @abstractmethod
    def animate(
        self,
        action: _Action,
        name: Clip | None = None,
        *,
        then: Literal["restore"] | Fill = "restore",
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        """Play an animation once."""

    @abstractmethod
    def set_tile(
        self,
        action: _Action,
        tile: Fill,
        *,
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        """Change a cell, or the tile of an object or actor."""

    @abstractmethod
    def remove(
        self, action: _Action, at: LocationRef | None = None, *, layer: CellLayer | None = None
    ) -> None:
        """Empty a cell, or remove an object or actor."""

    @abstractmethod
    def paint(
        self,
        action: _Action,
        terrain: TerrainName,
        *,
        at: LocationRef | None = None,
        layer: CellLayer | None = None,
    ) -> None:
        """Give a cell a terrain, and refit its neighbours."""

    @abstractmethod
    def set_(self, action: _Action, flag: FlagName, value: Value = True) -> None:
        """Set a flag."""

    @abstractmethod
    def clear(self, action: _Action, flag: FlagName) -> None:
        """Forget a flag."""

    @abstractmethod
    def toggle(self, action: _Action, flag: FlagName) -> None:
        """Turn a flag on or off."""

    @abstractmethod
    def add(self, action: _Action, counter: FlagName, amount: int | float = 1) -> None:
        """Add to a counter."""

    @abstractmethod
    def if_(
        self, action: _Action, flag: FlagName, test: Comparison | None = None, value: Value = 0
    ) -> bool:
        """Go on only if a flag is set, or passes a test."""

    @abstractmethod
    def unless(
        self, action: _Action, flag: FlagName, test: Comparison | None = None, value: Value = 0
    ) -> bool:
        """The opposite of `if`."""

    @abstractmethod
    def once(self, action: _Action) -> bool:
        """Go on only the first time, for this cell or object."""

    @abstractmethod
    def else_(self, action: _Action) -> None:
        """Where a failed condition skips to."""

    @abstractmethod
    def push(self, action: _Action, x: float, y: float) -> None:
        """A conveyor, for as long as the actor is on it. From a use or an exit, a throw."""

    @abstractmethod
    def launch(self, action: _Action, x: float, y: float) -> None:
        """A spring."""

    @abstractmethod
    def say(self, action: _Action, *text: str) -> None:
        """Report a line of text."""

    @abstractmethod
    def emit(self, action: _Action, name: str, value: Value | None = None) -> None:
        """Report an event for the game."""

    @abstractmethod
    def use(self, action: _Action, at: LocationRef) -> None:
        """Set off another place's `on_use`, as a lever does a door's."""


_GRAMMAR = {
    method: Opcode(method.rstrip("_"), getattr(Builtins, method), skipped=2)
    for method in sorted(Builtins.__abstractmethods__)
}


def builtin_opcodes(runner: Builtins[Any] | None) -> dict[str, Opcode]:
    """By their normalized names. With no `runner` they can be compiled but not run."""
    return {
        normalize(each.name): each.running(getattr(runner, method)) if runner else each
        for method, each in _GRAMMAR.items()
    }
