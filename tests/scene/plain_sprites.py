"""The oracle for drawing actors: one at a time, from what each says of itself."""

import math

import numpy as np

from tilewright.draw.places import Plane, Under
from tilewright.draw.sprite_reader import list_sprites
from tilewright.draw.sprites import Sprite, size_of
from tilewright.kernel.space import Flag
from tilewright.model.values import Rect
from tilewright.motion.layer_colliders import Collider


class PlainSprites:
    """Stands in for `Display.sprites`. Call `record` after each update."""

    def __init__(self, scene):
        self.scene, self.before, self.after = scene, {}, {}

    def record(self):
        self.before, self.after = self.after, {}
        for entity in (actor._entity for actor in self.scene.actors):
            place = np.add(entity.rect.topleft, entity.lag)
            self.after[entity] = place.round(), place + fraction_of(entity), entity.jump_count

    def offset_of(self, entity, moment):
        lag = np.array(entity.lag)
        offset = lag + fraction_of(entity) if moment.smooth else lag.round()
        if entity not in self.before or self.before[entity][2] != entity.jump_count:
            return offset
        start, end = self.before[entity][moment.smooth], self.after[entity][moment.smooth]
        return offset - (1 - moment.alpha) * (end - entity.host.collision.nearest(start, end))

    def __call__(self, area, moment):
        fog, tilemap, shown = self.scene.fog, self.scene.tilemap, []
        for actor in self.scene.actors:
            if not actor.visible or (picture := actor.picture) is None or fog._hides(actor):
                continue
            width, height = size_of(picture)
            feet = np.add(actor.rect.midbottom, actor.image_offset).round()
            x, y = (feet - (width // 2, height) + self.offset_of(actor._entity, moment)).tolist()
            if tilemap._period:
                shifts = tilemap._period.shifts((x, y, width, height), area)
            else:
                is_in = area.left - width < x < area.right and area.top - height < y < area.bottom
                shifts = [(0, 0)] * bool(is_in)
            is_fogged = fog.enabled and height > tilemap.grid.tile_height
            level = fog._level(actor.room, *actor.cell) if is_fogged else 0
            height += (actor.source and actor.source.traits.sort_offset) or 0
            if actor._entity.state.is_raft:
                height -= actor.rect.h + actor.image_offset[1]
            for dx, dy in shifts:
                rect = x + dx, y + dy, width, height
                sprite = Sprite(picture, rect, actor.map_layer or slot_of(actor))
                shown.append(((y + dy + height, actor._entity.key), sprite, level))
        shown.sort(key=lambda each: each[0])
        sprites = list_sprites(sprite for _, sprite, _ in shown)
        return sprites and sprites._replace(fog_levels=np.array([each[2] for each in shown]))


def slot_of(actor):
    box, picture = actor.rect, actor.image_rect
    behind = Rect.from_edges(picture.left, box.top, picture.right, box.bottom)
    found = actor._entity.host.collision.find(Rect.around([box, behind]), Flag.DECK | Flag.STAIRS)
    if actor.plane or any(flags & Flag.STAIRS for flags in found.values()):
        return Plane.UPPER
    return next((Under(each.layer) for each in found), None)


def fraction_of(entity):
    state, (across, down) = entity.state, entity.facing
    x, y = state.rest_x, state.rest_y
    if state.flush_x:
        x = next((each.rest_x for each in solids_at(entity, across, 0) if not each.flush_x), 0)
    if state.flush_y:
        y = next((each.rest_y for each in solids_at(entity, 0, down) if not each.flush_y), 0)
    if entity.rides():
        beside = entity.host.collision.find(entity.rect.grown(1, 0), Flag.SOLID | Flag.EDGE_SIDE)
        is_held = any(isinstance(each, Collider) for each in beside)
        is_held = is_held and not entity.is_aboard(entity.carrier)
        return x + (0 if is_held else entity.carrier.state.rest_x), y + entity.carrier.state.rest_y
    if state.speed and not (x or y):
        return fraction_on_line(state, *entity.route._leg)
    if state.climb and entity.controller is not None:
        return x, y + drop_to_slope(entity, x)
    return x, y


def solids_at(entity, dx, dy):
    bodies = entity.host.collision.bodies_in(entity.rect.moved(dx, dy)) if dx or dy else ()
    solids = (each for each in bodies if each.solid is True and not entity.goes_through(each))
    return [each.state for each in solids if each is not entity]


def fraction_on_line(state, origin, goal):
    dx, dy, x, y = (
        goal[0] - origin[0],
        goal[1] - origin[1],
        state.x - origin[0],
        state.y - origin[1],
    )
    if not (dx and dy):
        return 0, 0
    share = (abs(x) + abs(y)) / (abs(dx) + abs(dy)) + max(state.leftover, 0) / math.hypot(dx, dy)
    off = dx * share - x, dy * share - y
    return off if max(map(abs, off)) < 1.5 else (0, 0)


def drop_to_slope(body, fraction_x):
    """The mean height of four pixels of ground, or 0 beside a wall or a ledge."""
    box = body.rect

    def has_ground(dx, drop, wider=0):
        row = Rect(box.x + dx, box.bottom + drop, box.w + wider, 1)
        return body.touches(Flag.SOLID | Flag.ONE_WAY, row)

    is_flat = has_ground(-3, 0) and has_ground(3, 0) and not has_ground(-3, -1, 6)
    if is_flat or not has_ground(0, 0):
        return 0
    total = 0
    for dx in range(-3, 4):
        if (weight := min(2.5 - abs(dx - fraction_x), 1)) > 0:
            most = 2 * abs(dx)
            drop = next((n for n in range(-most - 1, most + 1) if has_ground(dx, n)), -math.inf)
            if drop < -most:
                return 0
            total += weight * drop
    return total / 4
