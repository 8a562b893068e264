"""Plays an example as a person would: through the keyboard, a frame at a time.

A plan is a generator. It is given the game, and yields the names of the keys to hold.
"""

import collections
import json
from types import SimpleNamespace

import pygame
import pytest

import tilewright as tw
from tilewright.cli import main

KEYS = {
    "left": pygame.K_LEFT,
    "right": pygame.K_RIGHT,
    "up": pygame.K_UP,
    "down": pygame.K_DOWN,
    "jump": pygame.K_SPACE,
    "use": pygame.K_e,
    "save": pygame.K_F5,
    "load": pygame.K_F9,
}
FRAME_MS = 1000 / 60  # As in `play --keys`, so that it can repeat what was pressed.
PATIENCE = 900  # Frames in which a plan must reach each of its aims.
DRAWN_EVERY = 40  # Frames. Drawing them all would take most of the time.


class Game:
    """The variables of a running script."""

    def __init__(self, path):
        self.__name__, self.__file__, self.history, self.said = "__main__", str(path), [], []


def play(path, plan, source=None):
    """Run a script until the plan ends, and then close its window."""
    game, draw, update = Game(path), tw.View.draw, tw.Scene.update
    steps = plan(game)

    def events():
        keys = next(steps, None)
        game.history.append(set((keys or "").split()))
        return [pygame.event.Event(pygame.QUIT)] if keys is None else []

    def keyboard(names):
        return collections.defaultdict(bool, {KEYS[name]: True for name in names})

    def newly_pressed():
        before, now = [set(), *game.history][-2:]
        return keyboard(now - before)

    def listen(scene, ms):
        happened = update(scene, ms)
        for event in happened:
            if event.kind == "say":
                game.said.append(event.name)
                game.speaker = event.spot.body
        return happened

    def draw_some(view, surface):
        if len(game.history) % DRAWN_EVERY == 1:
            draw(view, surface)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pygame.event, "get", events)
        patch.setattr(pygame.key, "get_pressed", lambda: keyboard(game.history[-1]))
        patch.setattr(pygame.key, "get_just_pressed", newly_pressed)
        patch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=lambda rate: FRAME_MS))
        patch.setattr(pygame.display, "flip", lambda: None)
        patch.setattr(tw.Scene, "update", listen)
        patch.setattr(tw.View, "draw", draw_some)
        exec(compile(source or path.read_text(encoding="utf-8"), path, "exec"), vars(game))
    assert next(steps, "ended") == "ended", "the game stopped before its plan did"
    return game


def replay(path, pressed, folder):
    """The trace of `tilewright play` for the same keys."""
    keys, trace = folder / "keys.txt", folder / "trace.json"
    keys.write_text("".join(" ".join(held) + "\n" for held in pressed))
    assert main(["play", str(path), "--keys", str(keys), "--trace", str(trace)]) == 0
    return json.loads(trace.read_text())


def hold(keys, frames):
    yield from [keys] * frames


def until(game, keys, done):
    """`keys` may be a function, to choose them anew in each frame."""
    for _ in range(PATIENCE):
        if done():
            return
        yield keys() if callable(keys) else keys
    pytest.fail(f"stuck at {game.hero.rect.midbottom} in {game.hero.room.name}")


def towards(hero, x, y):
    dx, dy = x - hero.rect.centerx, y - hero.rect.bottom
    ways = {"left": dx < -1, "right": dx > 1, "up": dy < -1, "down": dy > 1}
    return " ".join(name for name, wanted in ways.items() if wanted)


def walk(game, places):
    """Take the hero's feet through world positions, written `x,y x,y`."""
    for place in places.split():
        x, y = map(int, place.split(","))

        def keys(x=x, y=y):
            return towards(game.hero, x, y)

        yield from until(game, keys, lambda: not keys())


def use(way):
    yield from hold(way, 12)
    yield "use"
    yield from hold("", 25)
