"""Correcting a map in the window, by events and with no display."""

import zipfile

import pygame
import pytest

import tilewright as tw
from tests.guess.maps import EMPTY, FIELD, LEDGES, box, layer, objects, solid_rows, write_map
from tilewright.cli import main
from tilewright.cli.loading import Loading
from tilewright.cli.player.game import Game, Options
from tilewright.cli.player.window import Window

MINE = "format = 1\n# Keep this.\n[map]\nmine = 1\n"


class User:
    def __init__(self, path, movement=None, **loading):
        self.window = Window(Game(Options(path, Loading(**loading), movement)), (900, 600), 2)
        self.wait(1)

    @property
    def scene(self):
        return self.window.game.scene

    def wait(self, frames):
        for _ in range(frames):
            self.window.advance(tw.Controls(), 20)

    def send(self, kind, **fields):
        self.window.handle(pygame.Event(kind, fields))
        self.wait(1)

    def press(self, key, mod=0):
        self.send(pygame.KEYDOWN, key=key, mod=mod)

    def save(self):
        self.press(pygame.K_s, pygame.KMOD_LCTRL)

    def choose(self, cell, label):
        position = self.window.view.to_screen(self.scene.room.center_of(cell))
        self.send(pygame.MOUSEBUTTONUP, button=pygame.BUTTON_RIGHT, pos=position)
        corrector = self.window._corrector
        [index] = [n for n, choice in enumerate(corrector.menu) if label in choice.label]
        self.send(pygame.MOUSEBUTTONUP, button=1, pos=corrector._places[index].center)


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield
    pygame.display.quit()


@pytest.fixture
def path(tmp_path):
    things = objects("things", box("player", 1, 5), box("pot", 6, 5), box("pot", 9, 5))
    return write_map(tmp_path, layer("sky", FIELD), layer("Terrain", LEDGES), things)


def test_play_says_what_it_assumes_and_writes_nothing(path, capsys):
    assert main(["play", str(path), "--trace", str(path.with_name("t.json"))]) == 0
    assert "layers.Terrain = {solid = true}\n    because" in capsys.readouterr().err
    assert not tw.rules_path(path).exists()


def test_a_layer_a_tile_and_a_kind_of_object(path):
    user = User(path)
    user.choose((6, 5), "objects named 'pot': make solid")
    assert solid_rows(user.scene)[5] == "...rr.r..r.."
    user.choose((8, 3), "tile 1 of 'sheet': make open")
    assert solid_rows(user.scene)[5:] == ["......r..r..", *EMPTY[6:]]
    user.press(pygame.K_z, pygame.KMOD_LCTRL)
    assert solid_rows(user.scene)[6:] == LEDGES[6:]
    user.choose((8, 3), "Layer 'Terrain': make open")
    user.save()
    assert solid_rows(tw.Scene(tw.load(path))) == solid_rows(user.scene)
    assert solid_rows(user.scene)[5:] == ["......r..r..", *EMPTY[6:]]


def test_switching_gravity_guesses_the_rest_again(path):
    user = User(path)
    user.press(pygame.K_v)
    assert (user.scene.movement, solid_rows(user.scene)) == ("walk", EMPTY)
    user.press(pygame.K_v)
    assert (user.scene.movement, solid_rows(user.scene)) == ("platform", LEDGES)


def test_the_start(path):
    user = User(path)
    user.choose((8, 2), "Start here")
    user.press(pygame.K_r)
    user.save()
    assert user.window.game.hero.cell == tw.Scene(tw.load(path)).spawn(None).cell == (8, 2)


@pytest.mark.parametrize("name", ["player", "mainPlayer", "start"])
def test_the_hero_keeps_its_picture_when_the_start_moves(tmp_path, name):
    things = objects("things", box(name, 1, 6, more='gid="4"'))
    user = User(write_map(tmp_path, layer("Terrain", LEDGES), things))
    for cell in (8, 2), (5, 2):
        user.choose(cell, "Start here")
        assert user.window.game.hero.picture.id == 3
        shown = [each for each in user.scene.tilemap.objects if each.tile and each.visible]
        assert shown == []


def test_rules_inside_an_archive_are_carried_into_the_saved_file(path, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "pack.zip", "w") as packed:
        for name in ("map.tmx", "sheet.png"):
            packed.write(tmp_path / name, name)
        packed.writestr("map.tmx.rules.toml", MINE)
    user = User(archive)
    user.press(pygame.K_v)
    user.save()
    properties = {"mine": 1, "movement": "platform"}
    assert tw.load(archive).properties == user.scene.tilemap.properties == properties


def test_a_rules_file_is_the_whole_answer_and_is_only_added_to(path):
    tw.rules_path(path).write_text(MINE)
    user = User(path)
    assert (user.scene.movement, solid_rows(user.scene)) == ("walk", EMPTY)
    user.press(pygame.K_v)
    assert tw.rules_path(path).read_text() == MINE
    user.save()
    assert tw.rules_path(path).read_text().startswith(MINE)
    assert tw.Scene(tw.load(path)).movement == "platform"


@pytest.mark.parametrize("text", [MINE, "not rules"])
def test_a_file_that_was_not_read_is_not_lost_either(path, text):
    tw.rules_path(path).write_text(text)
    user = User(path, no_rules=True)
    assert (user.scene.tilemap.properties, solid_rows(user.scene)) == ({}, EMPTY)
    user.press(pygame.K_v)
    user.save()
    assert tw.rules_path(path).read_text().startswith(text)
    assert (user.window.error is None) == (text == MINE)


def test_a_named_rules_file_is_the_one_saved(path, tmp_path):
    (named := tmp_path / "all.toml").write_text(MINE)
    user = User(path, rules=named)
    user.press(pygame.K_v)
    user.save()
    assert tw.Scene(tw.load(path, rules=named)).movement == user.scene.movement == "platform"
    assert not tw.rules_path(path).exists()


def test_the_movement_option_is_saved_and_can_be_switched(path):
    user = User(path, "walk")
    user.save()
    assert tw.Scene(tw.load(path)).movement == "walk"
    user.press(pygame.K_v)
    assert user.scene.movement == "platform"


def test_corrections_outlive_a_save_in_the_editor(path, tmp_path):
    user = User(path)
    user.choose((6, 5), "objects named 'pot'")
    write_map(tmp_path, layer("Terrain", LEDGES), objects("things", box("pot", 10, 5)))
    user.wait(30)
    assert solid_rows(user.scene)[5] == "...rr.....r."


def test_the_map_behind_a_door_gets_its_own_guess(path, tmp_path):
    hall = write_map(tmp_path, layer("floor", FIELD), objects("o", box("wall", 2, 2)), name="h.tmx")
    user = User(path)
    user.scene.warp(user.window.game.hero, (5, 5), map="h.tmx")
    user.save()
    assert (user.scene.movement, user.scene.is_solid((40, 40))) == ("walk", True)
    assert tw.Scene(tw.load(hall)).is_solid((40, 40))
    assert not tw.rules_path(path).exists()


@pytest.mark.parametrize("down", [-2, 0, 1])
def test_a_click_sends_a_platformer_to_the_floor_there(tmp_path, down):
    rows = ["." * 12] * 5 + [".........ggg", "gggg..gggggg"]
    solid = layer("collision", rows)
    user = User(write_map(tmp_path, solid, objects("things", box("player", 1, 5))), "platform")
    position = user.window.view.to_screen(user.scene.room.center_of((10, 4 + down)))
    user.send(pygame.MOUSEBUTTONUP, button=1, pos=position)
    user.wait(200)
    assert user.window.game.hero.cell == (10, 4)
