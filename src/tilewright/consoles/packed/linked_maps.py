"""Maps that warps lead to. Each becomes a packed file beside the first, which the warp names."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.packed.statements import spelt, tokens_in, value_of
from tilewright.errors import MapError
from tilewright.formats.packed import SUFFIX
from tilewright.formats.world_loader import WorldLoader
from tilewright.model.keywords import normalize
from tilewright.model.world import World
from tilewright.script.parser import Token


class LinkedMaps:
    """The worlds that warps lead to, and the name of each one's packed file."""

    def __init__(self, first: World, name: str, diagnostics: ExportDiagnostics) -> None:
        self._worlds, self._diagnostics = WorldLoader(first), diagnostics
        self.found = [first]
        """It grows as behaviours are redirected."""
        self.names = {first: name}

    def redirected(self, text: str, variables: Mapping[str, Any], site: UseSite) -> str:
        statements = tokens_in(text)
        changed = [self._redirected(each, variables, site) for each in statements]
        if changed == statements:
            return text
        return "; ".join(" ".join(map(spelt, statement)) for statement in changed)

    def _redirected(
        self, tokens: list[Token], variables: Mapping[str, Any], site: UseSite
    ) -> list[Token]:
        file = next((value_of(token, variables) for token in tokens if token.key == "map"), None)
        if normalize(tokens[0].text) != "warp" or not file or file.endswith(SUFFIX):
            return tokens
        try:
            room = self._worlds.destination(site.room, None, file)
        except MapError as error:
            self._diagnostics.refuse([site], f"a warp leads nowhere: {error.cause}", error.remedy)
            return tokens
        world = self._worlds.world_of(room)
        named = [Token("map", f"{self._name_of(world)}{SUFFIX}", True)]
        if room is not world.start and all(token.key != "room" for token in tokens):
            named.append(Token("room", room.name, True))
        return [token for token in tokens if token.key != "map"] + named

    def _name_of(self, world: World) -> str:
        if world not in self.names:
            assert world.path is not None
            stem, taken = world.path.stem, {name.casefold() for name in self.names.values()}
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            self.names[world] = next(name for name in names if name.casefold() not in taken)
            self.found.append(world)
        return self.names[world]
