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


def generate(land: tw.TileMap, sheet: tw.Tileset) -> None:
    def fill_cell(x: int, y: int) -> None: ...

    ground = land.tile_layer("ground")
    land.generate(fill_cell)  # Wrong: it is given an area.
    land.generate(print, chunk=(32, 32))  # Wrong: a chunk is square.
    land.wrap = "around"  # Wrong: no such choice.
    land.wrapped(land.displacement((0, 0), (9, 9)))  # Wrong: pixels, not a cell.
    tw.add_terrain(ground, "soil", sheet, "blob48")  # Wrong: no such layout.
    tw.add_terrain(ground, "soil", "farm.png", "blob47")  # Wrong: a path, not a tileset.
    ground.paint((1, 2), sheet[3])  # Wrong: a tile, not a terrain.
    ground.paint(ground.center_of((1, 2)), "soil")  # Wrong: pixels, not a cell.
    print(ground.terrain_at((1, 2)).upper())  # Wrong: the cell may have none.
    ground.colors[1, 2] = 0.5  # Wrong: not a colour.
    ground.colors.fill("#ff0000", (1, 2))  # Wrong: the cells come first.
    tw.automap(ground, "rules.txt")  # Wrong: a layer, not a map.
    tw.new_level("caves.ldtk", 64)  # Wrong: it takes a pair.


def explore(scene: tw.Scene, hero: tw.Actor, view: tw.View) -> None:
    scene.fog.add_eye(hero.cell)  # Wrong: an eye is an actor.
    scene.fog.reveal(hero.center)  # Wrong: pixels, not a cell.
    scene.fog.landmarks.add("chest")  # Wrong: a name, not an actor.
    scene.fog.clear_rooms.add(scene.room)  # Wrong: a room, not its name.
    print(scene.fog[hero] == "visible")  # Wrong: it is a Visibility.
    scene.visible_cells(hero.center, 8)  # Wrong: pixels, not a cell.
    tw.minimap(view, (160, 120))  # Wrong: a view, not its scene.
    view.look_ahead = 24  # Wrong: it takes a pair.
    view.clamp = scene.room  # Wrong: a room, not its rect.
    view.shake(ms=200)  # Wrong: it needs a strength.
    view.smoothing = 100  # Wrong: it is smoothing_ms.
    scene.world.add(scene.tilemap)  # Wrong: a map, not a room.
    scene.restore(1)  # Wrong: a slot's number, not a path.


def fight(scene: tw.Scene, hero: tw.Actor, orcs: list[tw.Actor]) -> None:
    field, crowd = scene.distance_field(hero), scene.crowd(orcs)
    field.moves(orcs, 2)  # Wrong: a list, not a crowd.
    field.distance(hero.center)  # Wrong: pixels, not a cell.
    crowd.move(1, 0)  # Wrong: it takes a row for each actor.
    crowd.steer(tw.Controls())  # Wrong: it needs the time.
    orcs[0].chase(hero.cell)  # Wrong: a cell, not an actor.
    hero.walk_along(scene.reachable(hero, 4).path((1, 1)))  # Wrong: it may be out of range.
    scene.grid.within(hero, 2.5)  # Wrong: a whole number of steps.
    print(scene.raycast(hero, orcs[0]).point)  # Wrong: the way may be clear.
    scene.raycast(hero, (0, 0), ignore=orcs[0])  # Wrong: it takes several.
    scene.boxcast(hero, orcs[0])  # Wrong: an actor, not a move.
    hero.groups = 2  # Wrong: groups have names.
    hero.groups.add("ally")  # Wrong: it is frozen, so assign to it.
    tw.Platformer(jump_speed=200)  # Wrong: it is jump_height.
