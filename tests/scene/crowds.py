"""Random busy scenes, played through the public API: every kind of actor, picture and change."""

import numpy as np
import pygame

import tilewright as tw
from tests.draw.maps import GRIDS
from tests.motion.maps import pick, random_map, whole

SIZE = 200, 150
KEYS = ["left", "right", "up", "down", "jump"]


class Plain(tw.Actor):
    hit_points = 3


class Overhead(tw.Actor):
    map_layer = "offset"
    pose = "sleep"


class Blinking(tw.Actor):
    @property
    def picture(self):
        return super().picture if self.scene.time_ms // 50 % 3 else None


class Backwards(tw.Poses):
    def frame(self, state, facing, ms):
        return super().frame(state, (-facing[0], -facing[1]), ms)


def noise(rng, width, height):
    pixels = rng.integers(256, size=(height, width, 4), dtype=np.uint8)
    pixels[..., 3] = rng.choice([0, 128, 255, 255, 255], (height, width))
    return pixels


def surface(rng, size=None):
    width, height = size or whole(rng, 3, 30)
    return pygame.image.frombytes(noise(rng, width, height).tobytes(), (width, height), "RGBA")


def room_map(rng, grid, **fields):
    tilemap = random_map(rng, grid, side=12, **fields)
    sheet = tilemap.tilesets[0]
    sheet.image = tw.Image(noise(rng, *sheet.image.size))
    tilemap.tilesets.add(people := tw.Tileset("people", 10, 22, tw.Image(noise(rng, 60, 22))))
    people.animate(0, tw.Animation.timed([0, 1, 2], [30, 50, 70]))
    for tile, pose in zip([3, 4, 5], ["idle", "walk_right", "walk_up"], strict=True):
        people[tile].properties["pose"] = pose
    for number in range(4):
        words = {"actor": True, "sort_offset": pick(rng, [0, -9, 6.5])}
        words["patrol"] = [[*whole(rng, 0, 11)] for _ in range(2)]
        thing = tw.MapObject(f"npc{number}", *whole(rng, 20, 150), 10, 22, shape="tile")
        thing.tile = people[pick(rng, [0, 3, 3, 1])]
        thing.properties.update(words)
        tilemap.object_layer("things").add(thing)
    return tilemap


class Busy:
    """A seed decides the grid, the rooms, the fog and the zoom, and all that happens."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        kind = ["square", "wrapping", "rooms", "side", "slanted", "square"][seed % 6]
        grid = pick(rng, list(GRIDS.values())) if kind == "slanted" else GRIDS["orthogonal"]
        maps = [room_map(rng, grid) for _ in range(3 if kind == "rooms" else 1)]
        if kind == "wrapping":
            maps[0].wrap = pick(rng, ["across", "down", "both"])
        rooms = [tw.Room(f"r{n}", each, (192 * n, 40 * n)) for n, each in enumerate(maps)]
        source = tw.World(rooms) if kind == "rooms" else maps[0]
        self.scene = tw.Scene(source, movement="platform" if kind == "side" else "walk")
        self.reach = 380 if kind == "rooms" else 180
        self.people = maps[0].tilesets[1]
        self.props = tw.Tileset("props", 8, 8)
        for tile in range(2):
            self.props.info(tile).image = tw.Image(noise(rng, *whole(rng, 4, 60)))
        self.images = self.make_images()
        self.actors = [self.spawn() for _ in range(40)]
        self.hero = self.actors[0]
        self.add_platform()
        if seed % 4 == 1 or seed % 7 == 0:
            self.scene.fog.add_eye(self.hero, 4, through_walls=True)
            self.scene.fog.reveal([(x, y) for x in range(12) for y in range(6)])
            self.scene.fog.landmarks |= set(self.actors[1:12])
        self.zoom = pick(rng, [1, 1, 2, 2.5, 3, 0.5])

    def view(self):
        return tw.View(self.scene, self.zoom, self.hero)

    def make_images(self):
        rng, people = self.rng, self.people
        names = ["idle", "walk_right", "walk_up", "walk_down", "jump", "swim", "climb", "sleep"]
        frames = {name: [surface(rng) for _ in range(2)] for name in names}
        return [
            *(surface(rng), surface(rng, (70, 90)), tw.Image(noise(rng, 9, 14)), None),
            *(people[0], people[1].turned(), people[3], self.props[0]),
            *(tw.Poses(frames, 40), tw.Poses(frames, 40), Backwards(frames, 55)),
            tw.Poses({"walk": [people[0], people[2]]}, 90),
            tw.Poses.from_sheet(surface(rng, (48, 16)), (16, 16), 33, walk=[0, 1, 2]),
        ]

    def spawn(self):
        rng = self.rng
        cls = pick(rng, [tw.Actor] * 6 + [Plain, Plain, Overhead, Blinking])
        # On a few rows, so that many are level with one another.
        at = int(rng.integers(self.reach)), 12 * int(rng.integers(1, 15))
        actor = self.scene.spawn(pick(rng, self.images), at, whole(rng, 3, 10), cls=cls)
        actor.solid = bool(rng.random() < 0.25)
        self.set_going(actor)
        return actor

    def add_platform(self):
        lift = self.scene.spawn(self.images[0], (60, 100), (50, 6), solid="one_way")
        lift.patrol([(60, 97), (140, 70)], 37)
        self.scene.spawn(self.images[2], (60, 94), (8, 8))

    def set_going(self, actor):
        rng, kind = self.rng, self.rng.integers(7)
        if kind < 2:
            (x, y), count = actor.center, rng.integers(1, 5)
            points = [np.add((x, y), whole(rng, -14, 14)) for _ in range(count)]
            repeat, wait = pick(rng, ["back", "loop", "once"]), pick(rng, [0, 0, 25])
            actor.patrol(points, pick(rng, [23, 90, 700]), repeat, wait_ms=wait)
        elif kind == 2:
            actor.walk_to(whole(rng, 0, 11), 77, diagonal=bool(rng.integers(2)))
        elif kind < 6:
            actor.controller = [tw.Walker(47), tw.Stepper(70), tw.Platformer()][kind - 3]

    def change(self):
        rng, scene = self.rng, self.scene
        actor = pick(rng, [each for each in scene.actors if each is not self.hero])
        match int(rng.integers(14)):
            case 0:
                actor.remove()
            case 1 | 2:
                self.actors.append(self.spawn())
            case 3:
                actor.image = pick(rng, self.images)
            case 4:
                actor.visible = not actor.visible
            case 5:
                actor.pose = pick(rng, [None, "sleep", "walk"])
            case 6:
                actor.map_layer = pick(rng, [None, "main", "things"])
            case 7:
                actor.image_offset = rng.integers(-60, 60, 2) / 2
            case 8:
                actor.place(*whole(rng, 0, 150))
            case 9:
                self.images[8].ms = pick(rng, [40, 25, 300])
            case 10:
                self.images[0].fill(whole(rng, 0, 255) * 2, (0, 0, 3, 3))
                self.props.animate(0, pick(rng, [None, tw.Animation.timed([0, 1], 20)]))
                self.props.info(1).image = tw.Image(noise(rng, *whole(rng, 4, 120)))
            case 11:
                thing = pick(rng, [*scene.tilemap.objects])
                thing.properties["sort_offset"] = int(rng.integers(-20, 20))
            case 12:
                scene.respawn(pick(rng, self.actors[1:]))
            case 13:
                self.set_going(actor)

    def step(self):
        """Play a frame, and return the `alpha` to draw it at."""
        ms = pick(self.rng, [16, 16, 7, 40])
        for actor in self.actors:
            if actor.alive and actor.steered_by and not actor.route:
                keys = np.random.default_rng([int(self.scene.time_ms // 150), actor.rect.w])
                actor.steer(tw.Controls.held(*keys.choice(KEYS, 2)), ms)
        self.scene.update(ms)
        return pick(self.rng, [1, 0.3, 0.75])
