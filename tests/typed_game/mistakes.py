"""Mistakes that a game's author makes. A type checker must flag each line that is marked wrong."""

import pygame

import tilewright as tw


class Hero(tw.Actor):
    health = 3


class Clumsy:
    def step(self, actor: tw.Actor, ms: float) -> None: ...


class Limp:
    def step(self, hero: Hero, keys: tw.Controls, ms: float) -> None: ...


def edit(tilemap: tw.TileMap) -> None:
    ground = tilemap.tile_layer("ground")
    ground[1, 2] = "grass"  # Wrong: a cell holds a tile.
    ground[1.5, 2.5] = None  # Wrong: pixels, not a cell.
    print(ground[1, 2].id)  # Wrong: the cell may be empty.
    ground.opacty = 0.5  # Wrong: misspelt.
    ground.blend = "addd"  # Wrong: misspelt.
    ground.offset = 4  # Wrong: it takes a pair.
    tilemap.layers["ground"].opacty = 0.5  # Wrong: misspelt.
    tilemap.layers["places"][1, 2] = None  # Wrong: not every layer has cells.
    tilemap.add_tile_layer("fog", opacty=0.5)  # Wrong: misspelt.
    tw.DataLayer("heat", ground.cells, visible="no")  # Wrong: text for a bool.
    tilemap.object("start").x = "10"  # Wrong: text for a number.
    tilemap.object("start").position = (1, 2)  # Wrong: read-only.
    tilemap.changes.subscribe(lambda: None)  # Wrong: it is given a notice.
    tw.load("map.tmx", rule="rules.toml")  # Wrong: misspelt.
    tw.lod("map.tmx")  # Wrong: misspelt.
    tw.from_array([[0]], sheet=16)  # Wrong: the tile size, in the sheet's place.
    tw.consoles.export(tilemap, "snes", max_tile=512)  # Wrong: misspelt.


def play(scene: tw.Scene, screen: pygame.Surface) -> None:
    scene.spawn("hero.png")  # Wrong: a path, not a picture.
    scene.spawn(size=(10.5, 6))  # Wrong: a box has whole pixels.
    scene.spawn(cls=dict)  # Wrong: not an actor.
    scene.spawn(controller=Limp())  # Wrong: that steers only a Hero.
    hero = scene.spawn(cls=Hero)
    hero.helth -= 1  # Wrong: misspelt.
    hero.image = "hero.png"  # Wrong: a path, not a picture.
    hero.rect.x += 1  # Wrong: a snapshot; use move or place.
    hero.controller = Clumsy()  # Wrong: its step takes no controls.
    hero.walk_to(hero.center)  # Wrong: pixels, not a cell.
    hero.move((1, 0))  # Wrong: it takes two numbers.
    hero.patrol([(0, 0)], 30, repeat="forever")  # Wrong: no such choice.
    hero.overlapping()[0].kill()  # Wrong: pygame's name for remove.
    scene.actors_in(hero.center)  # Wrong: a point, not an area.
    print(hero.move(1, 0)[0].body.name)  # Wrong: it may have met a wall.
    print(len(scene.path(hero, (1, 1))))  # Wrong: there may be no path.
    for event in scene.update(16):
        if event.kind == "said":  # Wrong: no such kind.
            print(event)
        print(event.text)  # Wrong: it is name.
    scene.lights.append(tw.Light(hero, color=0xFFCC88))  # Wrong: not a colour.
    tw.View(scene, follow=42)  # Wrong: nothing to follow.
    tw.View(scene).draw(screen, [screen])  # Wrong: a surface is not a sprite.
    tw.View("map.tmx")  # Wrong: a path, not a map.
