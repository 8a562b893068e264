"""What a player would find in a map, observed without the comparison that `save` makes."""

import ast
import re

import numpy as np
import pygame

import tilewright as tw
from tilewright.model.cells import ID_MASK
from tilewright.model.conventions import movement_of
from tilewright.model.keywords import Traits, set_properties

ASPECTS = {"picture", "collision", "behaviours", "check"}
_PLAY = {"collision", "behaviours", "check"}
# `check` looks for these in text maps alone, so they may go when one becomes something else.
_TEXT_ONLY = re.compile("doorway|looks like a wall|lead back")
_NAME = r"('.*?'|\d+)"


def problems(world):
    """The kinds of problem that `check` finds. Names and numbers differ between formats."""
    return {re.sub(r"'.*?'|\w*\(?\d+\)?", "_", each.cause) for each in tw.check(world)}


def observe(world, rooms, aspects):
    """Plays the world, which changes it."""
    seen = {"picture": [pictures(room.tilemap) for room in rooms if "picture" in aspects]}
    if aspects == {"picture"}:
        return seen
    scene = tw.Scene(world, strict=False)
    hero = scene.spawn(size=(2, 2))
    hero.triggers, hero.ghost = False, True
    seen |= {"collision": [], "behaviours": []}
    for room in rooms:
        scene.warp(hero, (0, 0), room=room.name)
        seen["collision"].append(flags(scene, room))
        seen["picture"] += [screen(scene, room)] if "picture" in aspects else []
    for room in rooms if "behaviours" in aspects else ():
        scene.warp(hero, (0, 0), room=room.name)
        seen["behaviours"] += [*tour(scene, room, hero, len(rooms) > 1), flags(scene, room)]
        seen["behaviours"] += [pictures(room.tilemap)] if "picture" in aspects else []
    return seen


def pictures(tilemap):
    return [tw.render(tilemap, None, ms, True).tobytes() for ms in (0, 30, 330)]


def screen(scene, room):
    """With a sprite, which shows the layers that cover it."""
    surface = pygame.Surface([min(side, 256) for side in room.rect.size])
    sprite = pygame.sprite.Sprite()
    sprite.image, sprite.rect = pygame.Surface((6, 6)), pygame.Rect(room.rect.center, (6, 6))
    tw.View(scene, clamp=tuple(room.rect)).draw(surface, [sprite])
    return pygame.image.tobytes(surface, "RGB")


def flags(scene, room):
    found = np.zeros(room.rect.size[::-1], np.uint32)
    for box, flag in scene._zone.collision.spans_in(room.rect):
        if part := room.rect.overlap(box):
            left, top, right, bottom = part.moved(-room.rect.x, -room.rect.y).edges
            found[top:bottom, left:right] |= int(flag)
    return found.tobytes()


def tour(scene, room, hero, with_names):
    """A visitor to each of the first cells uses it, and walks on to the next.

    One that a door leaves in a wall steps clear, maybe into an adjoining room that was left out.
    """
    area = room.tilemap.area
    for y in range(area.top, min(area.bottom, area.top + 4)):
        for x in range(area.left, min(area.right, area.left + 5)):
            visitor = scene.spawn(at=room.center_of((x, y)), size=(2, 2))
            visitor.place(*(round(at) - 1 for at in room.center_of((x, y))))
            visitor.use()
            events = scene.update(16)
            if visitor.room is room and visitor.fits(*visitor.rect.topleft):
                visitor.move(room.tilemap.grid.tile_width * (1 if x == area.left else -1), 0)
            events += scene.update(16)
            here = visitor.room
            yield [(each.kind, each.name * (each.kind == "say")) for each in events]
            spot = visitor.rect.moved(-room.rect.x, -room.rect.y)
            yield spot if here is room else here.name if with_names else here.name == "bar"
            visitor.remove()
    scene.update(500)
    actors = [each for each in scene.actors if each is not hero and each.room is room]
    yield dict(scene.flags), sorted(e.rect.moved(-room.rect.x, -room.rect.y) for e in actors)


def disagreements(source, copy, lost):
    """The aspects that were compared, and those of them in which the two worlds differ.

    A listed loss is first taken out of the source, so that it excuses nothing else. One that
    cannot be excuses only the aspects that it bears on.
    """
    before = problems(source)
    movements = {movement_of(each.start.tilemap, each) for each in (source, copy)}
    aspects = ASPECTS.difference(*(take_out(source, copy, each) for each in lost))
    before, after = before | (problems(source) if lost else set()), problems(copy)
    gone = {each for each in before - after if not _TEXT_ONLY.search(each) and not lost}
    wrong = {"check"} & aspects if gone or after - before else set()
    if len(movements) > 1 and not any("movement" in each for each in lost):
        wrong.add("behaviours")
    if played := aspects - {"check"}:
        whole = len(copy) == len(source) > 1
        rooms = list(source) if whole else [source.start]
        twins = [copy[room.name] for room in rooms] if whole else [copy.start]
        one, other = observe(source, rooms, played), observe(copy, twins, played)
        wrong |= {aspect for aspect in played if one[aspect] != other[aspect]}
    return aspects, wrong


def take_out(source, copy, loss):
    """Returns the aspects that still cannot be compared."""
    maps = [room.tilemap for room in source]
    if len(maps) > 1 and (found := re.fullmatch(r"(.*) in room ('.*')", loss)):
        loss, maps = found[1], [source[ast.literal_eval(found[2])].tilemap]
    layers = [
        each for one in maps for each in {*one.layers.walk(), *one.cell_layers, *one.backdrop}
    ]
    if found := re.fullmatch(rf"(?:(.*) (?:of|in|to) )?(data )?layer {_NAME}(?: mean)?", loss):
        named = [
            each for each in layers if ast.literal_eval(found[3]) == each.name.removeprefix("was ")
        ]
        named = [e for e in named if isinstance(e.parent, tw.TileLayer) == bool(found[2])]
        if len(named) > 1:
            return ASPECTS
        if found[1] == "the flips of tiles" and copy.path.suffix == ".map":
            _take_from_layer(copy.start.tilemap.layers["map"], found[1])  # It keeps half turns.
        return _take_from_layer(named[0], found[1]) if named else set()
    if found := re.fullmatch(rf"(?:(.*) of )?object {_NAME}(?: \(id (\d+)\))?", loss):
        key = ast.literal_eval(found[3] or found[2])
        named = [each for one in maps for each in one.objects if key in (each.name, each.id)]
        return _take_from_objects(named, found[1])
    if re.fullmatch(r"room '.*'|the positions of the rooms|the exits of room '.*'", loss):
        source.adjoining = False
        for room in copy if len(copy) > 1 else ():
            source[room.name].position = room.position
        for room in source if len(copy) == 1 else ():
            room.links, room.position = [], (room.position if room is source.start else (999, 999))
        return set()
    if found := re.fullmatch(r"the (tile \w+|animations) ?(\[.*\])? of tileset ('.*')", loss):
        name, names = ast.literal_eval(found[3]), ast.literal_eval(found[2] or "[]")
        # A rules file gives the copy its doors again, though they no longer lead anywhere.
        maps += [copy.start.tilemap] if copy.start.tilemap.source.options.get("rules") else []
        for tileset in {each for one in maps for each in one.tilesets if each.name == name}:
            _take_from_tiles(tileset, found[1], names)
        return set()
    if loss == "the background colour":
        for each in maps:
            each.background = None
        return set()
    for pattern, aspects in {
        r"the \w+ grid|the (position|size) of the (cells|map).*|the size or offset .*": ASPECTS,
        r"the name of animation .*": set(),
        r"the flips of tiles in tileset .*": ASPECTS,
        r"the pictures of tileset .*": {"picture"},
        r"the collision shapes of tileset .*": _PLAY,
        r"the (map|world)'s properties .*ambient.*": {"picture"},
        r"the (map|world)'s properties .*animations.*": {"behaviours", "check"},
        r"the (map|world)'s (properties|class).*": set(),
        r"the \w+ movement|the properties .* of tileset .*": set(),
    }.items():
        if re.fullmatch(pattern, loss):
            return aspects
    raise AssertionError(f"{loss!r} is no known kind of loss")


def _take_from_tiles(tileset, what, names):
    for tile in tileset:
        info = tileset.info(tile.id)
        hid_others = what == "tile properties" and info.traits.said.keys() & set(names) - {"cost"}
        if what == "animations":
            tileset.animate(tile.id, None)
        elif what == "tile classes" or Traits.read({}, info.class_name).said.keys() & set(names):
            info.class_name = ""
        for name, value in dict(info.properties).items():
            if {name, *Traits.read({name: value}).said} & set(names):
                del info.properties[name]
        if "solid" in names and [each.rect.size for each in info.shapes] == [tile.size]:
            info.shapes = []
        if hid_others:  # Its layer's kind, or its shape's, must not show through.
            info.properties |= dict.fromkeys(["solid", "water", "ladder", "one_way"], False)


def _take_from_layer(layer, what):
    if what is None:
        if isinstance(layer.parent, tw.TileLayer):
            # Its name spoke of the numbers.
            layer.parent.name, layer.parent.data = f"was {layer.parent.name}", None
        elif getattr(layer, "data", None):  # Its numbers are listed by themselves, if they go.
            with layer.edit() as cells:
                cells[:] = 0
            layer.loose = layer.loose[:0]
        else:
            layer.parent.remove(layer)
        return set()
    if what == "the flips of tiles":
        with layer.edit() as cells:
            cells &= ID_MASK
        return set()
    if what == "the stacked or off-grid tiles":
        layer.loose = layer.loose[:0]
        return set()
    if what in ("`opacity`", "`tint`", "`blend`"):
        for each in layer.lineage():
            setattr(each, what[1:-1], getattr(tw.Group(), what[1:-1]))
        return set()
    if what == "the tiles that follow changes":
        return {"behaviours"}
    if what.startswith("the keywords"):
        names = ast.literal_eval(what.removeprefix("the keywords "))
        kept = {k: v for k, v in layer.content_traits.said.items() if k not in names}
        for each in layer.lineage():
            each.name, each.class_name, each.properties = f"was {each.name}", "", {}
        # A tile's shape is solid unless its layer said otherwise.
        layer.properties = (
            {"solid": False} if {"water", "ladder", "one_way"} & {*names} else {}
        ) | kept
        return set()
    if what.startswith(("what the values", "the values")):
        return _PLAY | ({"picture"} if what.startswith("the values") else set())
    if what.startswith(("the properties", "the class", "the hidden")):
        return set()
    return ASPECTS if what in ("`offset`", "`parallax`", "`fixed`") else {"picture"}


def _take_from_objects(things, what):
    if what is None:
        for thing in things:
            thing.layer.remove(thing)
        return set()
    if what in ("`name`", "`opacity`", "`visible`"):
        return {"picture"} if what != "`name`" else set()
    if found := re.fullmatch(r"the (?:behaviour ('.*')|properties (\[.*\]))", what):
        names = [ast.literal_eval(found[1])] if found[1] else ast.literal_eval(found[2])
        for thing in things:
            for name in names:
                set_properties(thing.properties, {name: False if found[1] else None})
        return set()
    return ASPECTS
