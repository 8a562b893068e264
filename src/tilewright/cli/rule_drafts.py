"""The rules that the window plays by: a map's file or else a guess, with the user's corrections.

They reach the map as the text of a rules file, through `load`'s opener. So what is saved plays
exactly as the window did.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from tilewright import (
    Limits,
    LoadOptions,
    MapError,
    Movement,
    Rule,
    format_rules,
    guess_rules,
    load_world,
    rules_path,
    save_rules,
)
from tilewright.cli.map_options import MapOptions
from tilewright.formats.files import Files, absolute
from tilewright.formats.registry import CONSOLE, PACKED, TEXT
from tilewright.formats.writing import write_file

_OUR_FORMATS = TEXT.name, PACKED.name, CONSOLE.name  # These say all that they mean.
_SUFFIX = rules_path("_").name[1:]


class RuleDrafts:
    """The unsaved rules of each map file that play reaches. They outlive a reload."""

    def __init__(self, first: Path, loading: MapOptions, movement: Movement | None) -> None:
        self._first, self._loading, self._movement = absolute(first), loading, movement
        self._named = absolute(loading.rules) if loading.rules else None
        self._guesses: dict[Path, list[Rule]] = {}
        self._archived: dict[Path, str] = {}
        """The text of rules that were found inside an archive."""
        self.history: list[tuple[Path, Rule]] = []
        """The corrections that are not saved, each with its file."""

    def load_options(self, on_missing: Callable[[MapError], object]) -> LoadOptions:
        """For a fresh load, in which each map is guessed at anew."""
        self._guesses = {}
        own = LoadOptions(rules=self._named, opener=self._open, on_missing=on_missing)
        return self._loading.options | own

    def file_for(self, map: Path | None) -> Path:
        """`None` is the first map."""
        return self._named or rules_path(map or self._first)

    def guess_for(self, file: Path) -> list[Rule]:
        return self._guesses.get(file, [])

    def corrections_for(self, file: Path) -> list[Rule]:
        return [rule for each, rule in self.history if each == file]

    @contextmanager
    def changing(self) -> Iterator[list[tuple[Path, Rule]]]:
        """The history, to change and then load by. If that fails, it is as it was."""
        history, guesses = [*self.history], self._guesses
        try:
            yield self.history
        except MapError:
            self.history, self._guesses = history, guesses
            raise

    def save(self, file: Path) -> None:
        """What a file says already is kept, with its comments."""
        if file.exists():
            save_rules(file, self._chosen(file))
        else:
            rules = self.guess_for(file) + self._chosen(file)
            write_file(file, format_rules(rules, self._archived.get(file, "")).encode())
        self.history = [entry for entry in self.history if entry[0] != file]
        self._guesses.pop(file, None)
        # From now on the file speaks, and not the command line.
        self._movement, self._loading = None, replace(self._loading, no_rules=False)

    def _chosen(self, file: Path) -> list[Rule]:
        given = [Rule(("map",), {"movement": self._movement}, "you chose it")]
        return (given if self._movement else []) + self.corrections_for(file)

    def _open(self, file: Path) -> bytes | None:
        if file != self._named and not file.name.endswith(_SUFFIX):
            return None
        if self._loading.no_rules:
            return format_rules(self._chosen(file)).encode()
        if file != self._named and not file.exists():
            if file not in self._guesses:
                self._guess(file)
            text = self._archived.get(file, "")
            return format_rules(self._guesses[file] + self._chosen(file), text).encode()
        if self._chosen(file):
            with suppress(OSError, ValueError):  # `load` reads it then, and says what is wrong.
                return format_rules(self._chosen(file), file.read_text("utf-8-sig")).encode()
        return None

    def _guess(self, file: Path) -> None:
        map = file.with_name(file.name.removesuffix(_SUFFIX))
        options = self._loading.options | LoadOptions(on_missing=lambda error: None)
        world = load_world(map, **options)
        if map == self._first and self._loading.level and self._loading.level in world.rooms:
            world.start = world[self._loading.level]
        source, guess = world.start.tilemap.source, []
        assert source.path is not None
        if (own := rules_path(source.path)) in source.files:
            self._archived[file] = Files(Limits()).read(own, "rules file").decode("utf-8-sig")
        elif source.format not in _OUR_FORMATS:
            said = [rule.keywords.get("movement") for rule in self._chosen(file)]
            movement = cast(Movement | None, next(filter(None, reversed(said)), None))
            guess = guess_rules(world, movement)
        self._guesses[file] = guess
