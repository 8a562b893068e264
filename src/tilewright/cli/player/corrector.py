"""The mouse and keys that correct how a map plays, and the menu and notes that go with them."""

from collections.abc import Callable

import pygame

from tilewright import Pixel, Rule, View
from tilewright.cli.common import say
from tilewright.cli.player import corrections
from tilewright.cli.player.corrections import Choice
from tilewright.cli.player.game import Game
from tilewright.cli.player.hud import Hud

COMMAND_KEYS = pygame.KMOD_CTRL | pygame.KMOD_GUI
_NOTES_MS = 15_000


class Corrector:
    """The controls that correct a map. `reload` opens it again under the rules as they then are."""

    def __init__(self, hud: Hud, reload: Callable[[], Game]) -> None:
        self._hud, self._reload = hud, reload
        self.menu: list[Choice] = []
        self._menu_at, self._places = (0, 0), list[pygame.Rect]()
        self._saved = ""
        self._notes: tuple[str, list[str]] = "", []
        self._noted_ms = 0.0

    def handle(self, event: pygame.Event, game: Game, view: View, is_drag: bool) -> bool:
        """Returns whether the event was one of these."""
        if event.type == pygame.KEYDOWN:
            return self._press(event, game)
        if event.type != pygame.MOUSEBUTTONUP or is_drag:
            return False
        menu, self.menu = self.menu, []
        if event.button == pygame.BUTTON_RIGHT:
            self._right_click(event.pos, game, view)
        elif event.button != pygame.BUTTON_LEFT:
            return False
        elif menu:
            for place, choice in zip(self._places, menu, strict=False):
                if place.collidepoint(event.pos):
                    self._correct(game, choice.rule)
        elif not pygame.key.get_mods() & pygame.KMOD_SHIFT:
            return False
        elif rule := corrections.start_at(view, game, event.pos):
            self._correct(game, rule)
        return True

    def draw(self, screen: pygame.Surface, game: Game, now_ms: float) -> None:
        if (notes := self._notes_on(game)) != self._notes:
            self._notes, self._noted_ms = notes, now_ms
        heading, details = notes
        if now_ms < self._noted_ms + _NOTES_MS:
            self._hud.draw_notes(screen, heading, details)
        elif details:
            self._hud.draw_notes(screen, heading, [])
        lines = [choice.label for choice in self.menu]
        self._places = self._hud.draw_menu(screen, lines, self._menu_at)

    def _notes_on(self, game: Game) -> tuple[str, list[str]]:
        file = game.rules_file
        if made := game.drafts.corrections_for(file):
            return f"Corrected. Ctrl+S saves this in {file.name}", [*map(str, reversed(made))]
        if game.assumed:
            reasons = [rule.reason for rule in game.assumed]
            return f"Guessed. Ctrl+S saves this as {file.name}", reasons
        return self._saved, []

    def _press(self, event: pygame.Event, game: Game) -> bool:
        is_command = getattr(event, "mod", 0) & COMMAND_KEYS
        if event.key == pygame.K_ESCAPE and self.menu:
            self.menu = []
        elif event.key == pygame.K_v:
            self._correct(game, corrections.switch_gravity(game.scene))
        elif event.key == pygame.K_z and is_command:
            with game.drafts.changing() as history:
                del history[-1:]
                self._reload()
        elif event.key == pygame.K_s and is_command:
            self._save(game)
        else:
            return False
        return True

    def _right_click(self, position: Pixel, game: Game, view: View) -> None:
        for place, layer in self._hud.switches:
            if place.collidepoint(position):
                self._correct(game, corrections.for_layer(layer).rule)
                return
        self.menu, self._menu_at = corrections.choices_at(view, game, position), position

    def _correct(self, game: Game, rule: Rule) -> None:
        with game.drafts.changing() as history:
            history.append((game.rules_file, rule))
            game = self._reload()
        if rule.selector == ("start",):
            room = rule.keywords.get("room")
            game.restart(None if room is None else str(room))

    def _save(self, game: Game) -> None:
        """This room's rules, and those of any other map that has been corrected."""
        for file in dict.fromkeys([*(file for file, _ in game.drafts.history), game.rules_file]):
            game.drafts.save(file)
            say(f"Wrote {file}")
        self._saved = f"Saved {game.rules_file.name}"
