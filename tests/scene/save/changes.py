"""Every public way to change a scene, a map or an actor, and all that can be seen of one."""

import contextlib
import dataclasses
import enum
import zlib
from collections import Counter, deque, namedtuple
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw


class Mood(enum.Enum):
    CALM, CROSS = 1, 2


@dataclasses.dataclass
class Item:
    name: str
    charges: list


Pair = namedtuple("Pair", "left right")


class Knight(tw.Actor):
    def __init__(self):
        self.armour = 3


class Drifter:
    def __init__(self):
        self.drifted = 0

    def step(self, actor, controls, ms):
        self.drifted += 1
        return actor.move(1, self.drifted % 3 - 1)


def own_tileset(dice, name):
    pixels = np.random.default_rng(dice.randrange(2**30)).integers(0, 256, (16, 48, 4), np.uint8)
    tileset = tw.Tileset(name, 16, 16, tw.Image(pixels))
    tileset.info(1).properties["solid"] = True
    return tileset


class Changer:
    """Each method named `change_...` makes one random change."""

    refers_to_actors = True

    def __init__(self, scene, dice, other_map):
        self.scene, self.dice, self.other_map, self.count = scene, dice, other_map, 0

    def change(self):
        self.count += 1
        rooms = [room for room in self.scene.world if room.is_loaded]
        self.map = self.dice.choice([self.scene.room] * 3 + rooms).tilemap
        name = self.pick(name for name in dir(self) if name.startswith("change_"))
        getattr(self, name)()
        return name

    def pick(self, things):
        things = list(things)
        return self.dice.choice(things) if things else None

    def name(self):
        return f"{self.pick(['é', 'x', 'a b'])}{self.count}"

    def cell(self):
        x, y = self.dice.randrange(self.map.width), self.dice.randrange(self.map.height)
        return self.pick([(x, y), (np.int64(x), np.uint8(y))])

    def tile(self):
        source = self.pick(
            [self.map.tilesets[0]] * 3 + [*self.map.tilesets, self.other_map.tilesets[0]]
        )
        return self.pick(source).flipped(x=self.dice.random() < 0.3)

    def actor(self):
        return self.pick(self.scene.actors)

    def value(self, depth=0):
        plain = [None, True, 7, 2**70, -1.5, float("inf"), "text", "Zo\udceb", b"\0", np.int32(4)]
        plain += [tw.Color(1, 2, 3), tw.ObjectRef(2), tw.Rect(1, 2, 3, 4), Mood.CROSS, Path("a/b")]
        plain += [
            self.tile(),
            self.actor() if self.refers_to_actors else 0,
            self.pick(self.map.objects),
            pygame.Vector2(1, 2.5),
        ]
        plain += [
            np.arange(6).reshape(2, 3),
            {1, "two"},
            Counter("abb"),
            self.pick(self.map.layers),
        ]
        if depth > 1 or self.dice.random() < 0.5:
            return self.pick(plain)
        one, two = self.value(depth + 1), self.value(depth + 1)
        nested = [[one, two], (one, two), {"a": one, "$": two}, {(1, 2): one}, deque([one], 3)]
        return self.pick(
            [*nested, Item("wand", [one]), Pair(one, two), tw.ClassValue("c", {"m": one})]
        )

    def edit_dict(self, values):
        lists = [each for each in values.values() if repr(each) == "['key', 'gem']"]
        if lists and self.dice.random() < 0.7:
            lists[0].pop()
        elif (
            key := self.pick(k for k in values if k.startswith("own"))
        ) and self.dice.random() < 0.3:
            del values[key]
        else:
            values[f"own{self.dice.randrange(3)}"] = self.value()

    def set_one(self, thing, **choices):
        if thing is not None:
            name = self.pick(choices)
            setattr(thing, name, choices[name])

    def change_cell(self):
        if layer := self.pick(self.map.layers.of(tw.TileLayer)):
            layer[self.cell()] = self.pick([None, self.tile(), self.tile()])

    def change_cells_in_bulk(self):
        if layer := self.pick(self.map.layers.of(tw.TileLayer)):
            value = self.map.tilesets.cell(self.tile())
            with layer.edit() as cells:
                cells[:, :: self.dice.randint(2, 5)] = value

    def change_number(self):
        if layer := self.pick(
            each for each in self.map.cell_layers if isinstance(each, tw.DataLayer)
        ):
            layer[self.cell()] = self.pick([0, 5, 1, 2])
            if self.dice.random() < 0.3:
                self.edit_dict(layer.info(self.pick([5, 9])).properties)

    def change_terrain(self):
        layers = [each for each in self.map.cell_layers if each.terrains]
        if layer := self.pick(layers):
            cells = [self.cell() for _ in range(self.pick([1, 1, 6]))]
            with contextlib.suppress(tw.MissingTileError):  # Another change may have taken it.
                layer.paint(cells, self.pick([*layer.terrains, None]))

    def change_retile(self):
        self.set_one(self.pick(self.map.layers.of(tw.TileLayer)), seed=self.dice.randrange(3))
        if self.dice.random() < 0.5:
            self.map.retile()

    def change_loose_tiles(self):
        if layer := self.pick(self.map.layers.of(tw.TileLayer)):
            row = 3, 20, self.map.tilesets.cell(self.tile()), 0.5
            layer.loose = self.pick([[*layer.loose.tolist(), row], layer.loose[1:]])

    def change_layer_field(self):
        self.set_one(
            self.pick([self.map.layers, *self.map.layers.walk()]),
            **{"class_name": "c", "visible": False, "opacity": np.float32(0.5), "tint": (9, 8, 7)},
            **{"blend": "add", "offset": (2, -3), "parallax": (1, 0.5), "y_sort": True},
            **{"above": True, "editor_only": True, "mine": self.value()},
        )

    def change_layer_name(self):
        self.set_one(self.pick(self.map.layers.walk()), name=self.name())

    def change_layer_properties(self):
        self.edit_dict(self.pick([self.map.layers, *self.map.layers.walk()]).properties)

    def change_add_layer(self):
        tilemap, name = self.map, self.name()
        numbers = np.ones((tilemap.height, tilemap.width), np.uint32)
        kinds = [tw.ObjectLayer(name), tw.Group(name), tw.DataLayer(name, numbers), None]
        layer = self.pick([*kinds, tw.ImageLayer(name, own_tileset(self.dice, "").image)])
        self.pick([tilemap.layers, *tilemap.layers.of(tw.Group)]).add(
            layer or tilemap.add_tile_layer(name), 0
        )

    def change_move_layer(self):
        if layer := self.pick(self.map.layers.walk()):
            groups = [self.map.layers, *self.map.layers.of(tw.Group)]
            self.pick(each for each in groups if layer not in each.lineage()).add(layer)

    def change_remove_layer(self):
        if self.dice.random() < 0.4 and (layer := self.pick(self.map.layers.walk())):
            self.map.layers.remove(layer)

    def change_object_field(self):
        self.set_one(
            self.pick(self.map.objects),
            **{"x": np.int16(9), "y": 20.25, "width": 3, "height": 4, "rotation": 30, "id": 77},
            **{"class_name": "c", "opacity": 0.25, "visible": False, "shape": "ellipse"},
            **{"points": ((0, 0), (4, 5.5)), "tile": self.tile(), "icon": self.tile(), "iid": "q"},
            **{"text": tw.Text("Hi", size=9), "mine": self.value(), "name": self.name()},
        )

    def change_object_properties(self):
        if thing := self.pick(self.map.objects):
            self.edit_dict(thing.properties)
            thing.properties["solid"] = self.dice.random() < 0.3

    def change_add_object(self):
        if layer := self.pick(self.map.layers.of(tw.ObjectLayer)):
            thing = tw.MapObject(
                self.pick(["coin", self.name()]), 20, 9, 8, 8, tile=self.pick([None, self.tile()])
            )
            thing.class_name, thing.properties["light"] = (
                self.pick(["", "npc"]),
                self.pick([False, 30]),
            )
            layer.add(thing)

    def change_move_object(self):
        tilemap = self.pick(room for room in self.scene.world if room.is_loaded).tilemap
        layer, thing = self.pick(tilemap.layers.of(tw.ObjectLayer)), self.pick(self.map.objects)
        if layer and thing:
            layer.add(thing)

    def change_remove_object(self):
        if thing := self.pick(self.map.objects):
            thing.layer.remove(thing)

    def change_map(self):
        self.edit_dict(self.pick([self.map.properties, self.scene.world.properties]))
        self.set_one(self.map, background=tw.Color(1, 2, 3), class_name="c", parallax_origin=(1, 2))

    def change_add_tileset(self):
        self.map.tilesets.add(own_tileset(self.dice, self.pick(["crops", self.name()])))

    def change_tile(self):
        tile = self.tile()
        info = tile.tileset.info(tile.id)
        self.edit_dict(info.properties)
        self.set_one(info, class_name="c", probability=0.5, shapes=[tw.MapObject("", 1, 1, 4, 4)])
        if info.shapes:
            info.shapes[0].x += 1

    def change_tileset(self):
        tileset = self.tile().tileset
        ids = [tile.id for tile in tileset]
        tileset.animate(self.pick(ids), self.pick([None, tw.Animation.timed(ids[:2], 70)]))
        self.edit_dict(tileset.properties)
        if tileset.image is None:  # As a glyph is added to a text map.
            picture = tw.Image(np.full((8, 8, 3), self.count, np.uint8))
            tileset.tiles[max(ids) + 1] = tw.TileInfo(
                properties={"glyph": chr(200 + self.count)}, image=picture
            )
        elif self.dice.random() < 0.5:
            tileset.image = tw.Image(255 - tileset.image.pixels)

    def change_scene(self):
        scene = self.scene
        self.edit_dict(self.pick([scene.data, scene.flags]))
        self.set_one(scene, ambient=self.pick([None, (1, 2, 3), "#102030"]), hero=self.actor())
        scene.hidden ^= set(filter(None, [self.pick([*self.map.layers, *self.map.objects])]))

    def change_lights(self):
        lights = self.scene.lights
        lights.append(tw.Light(self.pick([(4, 5), self.actor() or (1, 1)]), 20, "#ff0000"))
        self.set_one(self.pick(lights), radius=9.5, color=(1, 2, 3), shadows=True)
        if self.dice.random() < 0.4:
            lights.remove(self.pick(lights))

    def change_spawn(self):
        image = self.pick(
            [None, self.tile(), own_tileset(self.dice, "hero")[2], own_tileset(self.dice, "").image]
        )
        image = self.pick([image, tw.Poses({"idle": [self.tile(), self.tile()]})])
        options = {"name": self.pick(["", self.name()]), "cls": self.pick([tw.Actor, Knight])}
        self.scene.spawn(image, self.scene.room.center_of((1, 1)), (4, np.int64(4)), **options)

    def change_actor(self):
        self.set_one(
            self.actor(),
            **{"visible": False, "pose": "sit", "map_layer": None, "image_offset": (1, 2.5)},
            **{"solid": self.pick([True, "one_way"]), "swims": True, "ghost": True, "roams": True},
            **{"slide": 1, "ease": np.int8(2), "climb": 3, "plane": 1, "facing": (-1, 0)},
            **{"triggers": self.dice.random() < 0.5, "class_name": "c", "image": self.tile()},
            **{"state": self.value(), "_key": self.value(), "armour": 1},
            controller=self.pick(
                [tw.Walker(31), tw.Platformer(gravity=50), tw.Stepper(40), Drifter()]
            ),
        )

    def change_actor_properties(self):
        if actor := self.actor():
            self.edit_dict(actor.properties)

    def change_motion(self):
        if actor := self.actor():
            (x, y), scene = actor.center, self.scene
            self.pick(
                [
                    lambda: actor.move(self.dice.uniform(-20, 40), self.dice.uniform(-9, 9)),
                    lambda: actor.steer(tw.Controls.held("right", "jump", "use"), 30),
                    lambda: actor.patrol([(x, y), (x + 9, y + 4)], np.float64(21), "loop"),
                    lambda: actor.walk_to(self.cell()),
                    lambda: actor.pause(90),
                    lambda: actor.carry(1.5, -1),
                    lambda: scene.warp(actor, (1, 1), room=self.pick(scene.world.rooms)),
                    lambda: scene.set_checkpoint(actor),
                    lambda: scene.respawn(actor),
                    lambda: scene.click((x, y)),
                    actor.stop,
                    actor.remove,
                ]
            )()

    def change_animate(self):
        layer, tiles = self.pick(self.map.layers.of(tw.TileLayer)), self.map.tilesets[0]
        if layer and (animated := self.pick(tiles.animations)) is not None:
            self.scene.animate(
                layer, self.cell(), tiles[animated], self.pick(["restore", "clear", self.tile()])
            )

    def change_time(self):
        self.scene.update(self.pick([0, 16.5, 90]))


def seen(value, deep=False):
    """As plain data. A thing is only named where something refers to it, unless `deep`."""
    match value:
        case tw.Tile():
            glyph = value.properties.get("glyph")
            return (
                value.tileset._original.name,
                glyph or value.id,
                value.flip_x,
                zlib.crc32(value.pixels.tobytes()),
            )
        case tw.Image():
            return value.size, zlib.crc32(value.pixels.tobytes())
        case tw.Poses():
            return (
                "poses",
                seen(value.frame("idle", (0, 1), 0)),
                seen(value.frame("idle", (0, 1), 150)),
            )
        case tw.Actor() if not deep:
            return "actor", value.name, value.rect
        case tw.MapObject() | tw.Layer() | tw.Room() | tw.Tileset() if not deep:
            return type(value).__name__, value.name
        case np.ndarray():
            return value.dtype.name, value.tolist()
        case np.generic():
            return value.item()
        case dict():
            pairs = sorted(
                ((repr(key), seen(item)) for key, item in value.items()), key=lambda pair: pair[0]
            )
            kind = "dict" if type(value).__name__ == "PropertyDict" else type(value).__name__
            return kind, getattr(value, "class_name", ""), pairs
        case list() | tuple() | deque():
            return type(value).__name__, [seen(item) for item in value]
        case set():
            return sorted(map(repr, value))
        case tw.Route():
            return seen({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        case Item() | tw.Light() | tw.Walker() | tw.Platformer() | tw.Stepper() | Drifter():
            return type(value).__name__, seen(
                {k: v for k, v in vars(value).items() if k != "_cast"}
            )
    return value if value is None or isinstance(value, int | float | str) else repr(value)


def fields(thing, names):
    mine = {
        key: seen(vars(thing)[key])
        for key in ("mine", "state", "_key", "armour")
        if key in vars(thing)
    }
    return {
        name: seen(getattr(thing, name)) for name in names.split() if hasattr(thing, name)
    } | mine


def seen_info(info):
    return fields(info, "class_name properties probability image") | {
        "shapes": [seen_object(s) for s in info.shapes]
    }


def seen_object(thing):
    return fields(
        thing,
        "name x y width height id iid class_name shape rotation opacity visible points tile"
        " icon text properties",
    )


def seen_infos(table):
    blank = seen_info(tw.TileInfo())
    return {key: info for key, each in sorted(table.items()) if (info := seen_info(each)) != blank}


def seen_layer(layer):
    found = fields(
        layer,
        "kind name path class_name visible opacity tint blend offset parallax editor_only"
        " properties image seed",
    )
    if isinstance(layer, tw.TileLayer):
        found["cells"] = [(cell, seen(tile)) for cell, tile in layer]
        found["loose"] = [
            (x, y, seen(layer.meaning_of(cell)[1]), o) for x, y, cell, o in layer.loose.tolist()
        ]
    if isinstance(layer, tw.DataLayer):
        found |= {"cells": layer.cells.tolist(), "meanings": seen_infos(layer.meanings)}
    if isinstance(layer, tw.ObjectLayer):
        found["objects"] = [seen_object(thing) for thing in layer]
    return found


def seen_map(tilemap):
    layers = dict.fromkeys([tilemap.layers, *tilemap.layers.walk(), *tilemap.cell_layers])
    tilesets = [
        fields(each, "name image properties animations") | {"tiles": seen_infos(each.tiles)}
        for each in dict.fromkeys(tilemap.tilesets)
        if not each._is_copy
    ]
    return fields(tilemap, "class_name background parallax_origin properties") | {
        "layers": [seen_layer(layer) for layer in layers],
        "tilesets": sorted(tilesets, key=lambda each: repr(each)),
    }


def seen_scene(scene):
    """This loads every room of the scene's world, and gives each its actors."""
    here, actors = scene.room, {}
    for room in scene.world:
        scene.room = room
        actors |= dict.fromkeys(scene.actors)
    scene.room = here
    names = (
        "name class_name properties source rect room facing plane solid swims ghost roams slide"
        " ease climb triggers visible pose map_layer image image_offset picture steered_by route"
    )
    return fields(scene, "time_ms flags data ambient hero room") | {
        "world": seen(scene.world.properties),
        "rooms": {room.name: seen_map(room.tilemap) for room in scene.world},
        "actors": sorted(
            (fields(each, names) | {"cls": type(each)} for each in actors),
            key=lambda each: repr(
                (each["source"], each["name"], each["rect"], each["cls"], each["image"])
            ),
        ),
        "lights": sorted((seen(light) for light in scene.lights), key=repr),
        "hidden": sorted(
            seen(thing)
            for thing in scene.hidden
            if getattr(thing, "layer", thing) and getattr(thing, "layer", thing).in_map
        ),
    }


def first_difference(one, other, where=""):
    """For a failure that can be read."""
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        pairs = [(key, one[key], other[key]) for key in one]
    elif (
        isinstance(one, list | tuple) and isinstance(other, list | tuple) and len(one) == len(other)
    ):
        pairs = zip(range(len(one)), one, other, strict=True)
    elif isinstance(one, list) and isinstance(other, list):
        only = [[each for each in a if each not in b] for a, b in ((one, other), (other, one))]
        return f"{where}: {only[0]!r:.300} against {only[1]!r:.300}"
    else:
        return None if one == other else f"{where}: {one!r:.300} != {other!r:.300}"
    found = (first_difference(a, b, f"{where}/{key}") for key, a, b in pairs)
    return next(filter(None, found), None)
