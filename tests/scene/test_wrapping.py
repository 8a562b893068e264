"""Maps that wrap round, against the same map laid out three times each way."""

import itertools
import math
import random

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import SIDE, chain, noise, sheet, terrain_set
from tests.scene.making import play, walk, write_map
from tilewright.consoles import export

WIDTH, HEIGHT = 22, 18
FOGGY = 2  # The seed whose land has fog.
GRIDS = {
    "square": tw.SquareGrid(SIDE, SIDE),
    "hexagonal": tw.StaggeredGrid(SIDE, SIDE, "y", "odd", SIDE // 2),
    "staggered": tw.StaggeredGrid(2 * SIDE, SIDE, "x", "even"),
    "isometric": tw.IsometricGrid(2 * SIDE, SIDE),
    "oblique": tw.SquareGrid(SIDE, SIDE, skew=(3, -2)),
}
CASES = [("square", wrap) for wrap in ("across", "down", "both")]
CASES += [("hexagonal", "across"), ("hexagonal", "both"), ("staggered", "down")]
CASES += [("isometric", "both"), ("isometric", "across"), ("oblique", "both"), ("oblique", "down")]


class Land:
    """Ground, autotiled rock, tall trees, objects, an image, solid actors and lamps."""

    def __init__(self, grid, wrap, seed, tiled):
        rng, grid = np.random.default_rng(seed), GRIDS[grid]
        self.wraps = wrap != "down", wrap != "across"
        across, down = (3 if tiled and each else 1 for each in self.wraps)
        sides = grid.anchor(WIDTH, 0), grid.anchor(0, HEIGHT)
        self.sides = np.subtract(sides, grid.anchor(0, 0))
        self.corner = np.array(grid.outline(0, 0)[0], int) * (grid.orientation == "isometric")
        self.copies = [(i, j) for j in range(down) for i in range(across)]
        self.first = np.array([across // 2 * WIDTH, down // 2 * HEIGHT])  # Of the middle copy.
        self.origin = (across // 2, down // 2) @ self.sides
        self.map = tw.TileMap(WIDTH * across, HEIGHT * down, grid)
        self.map.wrap = None if tiled else wrap
        floors, self.trees = (
            sheet("floor", 4, 1),
            tw.Tileset("trees", 3 * SIDE, 4 * SIDE, tw.Image(noise(6 * SIDE, 4 * SIDE))),
        )
        self.trees.info(0).properties["solid"] = True
        floors.info(3).properties["cost"] = 3
        ground, self.rock = map(self.map.add_tile_layer, ["ground", "rock"])
        for i, j in self.copies:
            cloud = tw.ImageLayer("cloud", tw.Image(noise(30, 20)))
            cloud.offset = tuple(((i, j) @ self.sides - (11, 7)).tolist())
            self.map.layers.add(cloud)
        self.props = self.map.add_tile_layer("props", y_sort=True)
        things = self.map.layers.add(tw.ObjectLayer("things"))
        things.y_sort = bool(seed % 2)
        for tileset in (floors, self.trees):
            self.map.tilesets.add(tileset)
        self.is_square = grid.orientation == "orthogonal"

        def spread(values):
            return np.tile(values, (down, across))

        shape = HEIGHT, WIDTH
        with ground.edit() as cells:
            cells[:] = spread(rng.integers(4, size=shape)) + self.map.tilesets.cell(floors[0])
        if self.is_square:
            layout = "dual_grid" if seed % 2 else "blob47"
            rocks = sheet("rock", 12, 4)
            tw.add_terrain(self.rock, "rock", rocks, layout, properties={"solid": True})
            self.rock.paint(spread(rng.random(shape) < 0.15), "rock")
        else:
            floors.info(2).properties["solid"] = True
        with self.props.edit() as cells:
            cells[:] = spread(rng.random(shape) < 0.03) * self.map.tilesets.cell(self.trees[1])
        for x, y in rng.integers((WIDTH, HEIGHT), size=(40, 2)).tolist():
            for i, j in self.copies:
                for layer in (ground, self.props):
                    layer.colors[x + i * WIDTH, y + j * HEIGHT] = (200, 90, 60)
        for x, y in self.near_seams(rng, 3):
            tile, size = self.trees[0], {"width": 2 * SIDE, "height": SIDE}
            if grid.orientation in ("isometric", "oblique"):  # From pixels to the editor's units.
                units = np.subtract([grid.project(1, 0), grid.project(0, 1)], grid.project(0, 0))
                x, y = (np.subtract((x, y), grid.project(0, 0)) @ np.linalg.inv(units)).tolist()
                x, y = x + 1 / 64, y + 1 / 128
            things.add(tw.MapObject(x=x, y=y, tile=tile, **size))
        self.scene = scene = tw.Scene(self.map)
        scene.ambient = (120, 120, 150)
        self.hero = scene.spawn(None, self.origin + 20, (3, 3), name="hero")
        self.hero.step_clear()
        for place in self.near_seams(rng, 3):
            actor = scene.spawn(tw.Image(noise(9, 13)), place, (5, 4), solid=True)
            if seed == FOGGY:
                scene.fog.add_eye(actor, 5)
        if seed == FOGGY:
            scene.fog.reveal(spread(rng.random(shape) < 0.7))
        scene.lights += [tw.Light(at, 24, shadows=True) for at in self.near_seams(rng, 2)]
        self.view = tw.View(scene, clamp=False)

    def near_seams(self, rng, count):
        places = map(self.point, rng.integers(-12, 12, size=(count, 2)) / 160 % 1)
        return [tuple((at + copy @ self.sides).tolist()) for at in places for copy in self.copies]

    def point(self, shares):
        return (shares @ self.sides).astype(int) + self.corner

    def edit(self, x, y):
        for i, j in self.copies:
            cell = x + i * WIDTH, y + j * HEIGHT
            self.props[cell] = None if self.props[cell] else self.trees[1]
            if self.is_square:
                self.rock.paint([cell], None if self.rock.terrain_at(cell) else "rock")

    def picture(self, center, zoom):
        size = self.sides.diagonal() * (0.6 if self.sides[1, 0] else 0.9)
        surface = pygame.Surface(tuple((size * zoom).astype(int)), 0, 32)
        self.view.zoom, self.view.center = zoom, self.origin + center
        self.view.draw(surface, time_ms=0)
        return pygame.surfarray.array3d(surface)

    def laps(self, rng):
        return np.multiply(self.wraps, [rng.randint(-50, 50), rng.randint(-50, 50)]) @ self.sides


@pytest.mark.parametrize("seed", [0, 1, FOGGY])
@pytest.mark.parametrize(("grid", "wrap"), CASES)
def test_a_wrapping_map_equals_the_same_map_tiled(grid, wrap, seed):
    rng = random.Random(seed)
    ring, flat = Land(grid, wrap, seed, False), Land(grid, wrap, seed, True)

    def point():
        return ring.point(np.array([rng.random(), rng.random()]))

    def cell():
        return rng.choice([0, WIDTH - 1, rng.randrange(WIDTH)]), rng.choice(
            [0, HEIGHT - 1, rng.randrange(HEIGHT)]
        )

    for turn in range(6):
        # The fog's own tiles, which shape its soft edge, may line up only with every second copy.
        laps = 2 * ring.laps(rng) + flat.origin if seed == FOGGY else ring.laps(rng)
        center, zoom = point() if turn else np.zeros(2, int), (1, 1, 2)[turn % 3]
        assert np.array_equal(ring.picture(center + laps, zoom), flat.picture(center, zoom))

        for _ in range(25):
            at, laps = point(), ring.laps(rng)
            by = np.array([rng.randint(-40, 40), rng.randint(-40, 40)])
            ring.hero.place(*at + laps)
            flat.hero.place(*at + flat.origin)
            assert ring.hero.fits(*at + laps) == flat.hero.fits(*at + flat.origin)
            assert len(ring.hero.overlapping()) == len(flat.hero.overlapping())
            if ring.hero.fits(*at + laps):
                met = [
                    {each.normal for each in land.hero.move(*by.tolist())} for land in (ring, flat)
                ]
                assert met[0] == met[1]
                assert list(ring.hero.rect.topleft - laps) == list(
                    flat.hero.rect.topleft - flat.origin
                )
            hits = [
                land.scene.raycast(at + shift + 0.5, at + shift + by + 0.25)
                for land, shift in ((ring, laps), (flat, flat.origin))
            ]
            assert (hits[0] and hits[0].distance) == pytest.approx(hits[1] and hits[1].distance)

        goal, diagonal = cell(), bool(turn % 2)
        field = ring.scene.distance_field(goal, diagonal)
        copies = [(goal[0] + i * WIDTH, goal[1] + j * HEIGHT) for i, j in flat.copies]
        # One on the rim lacks the walls that overhang from beyond it.
        inner = flat.map.area.grown(*(-1 * each for each in flat.wraps))
        fields = [flat.scene.distance_field(at, diagonal) for at in copies if inner.holds(*at)]
        if not flat.scene.path(goal + flat.first, goal + flat.first):
            fields = []  # An outer copy may lack the wall, if that overhangs from the next.
        for start in (cell() for _ in range(8)):
            least = min((each.distance(start + flat.first) for each in fields), default=math.inf)
            # A way by the middles of cells comes first, though a gap leads to a nearer copy.
            by_middles = [each.distances[0][tuple(start + flat.first)[::-1]] for each in fields]
            least = min(filter(math.isfinite, by_middles), default=least)
            assert field.distance(start) == pytest.approx(least)
            path = ring.scene.path(start, goal, diagonal)
            assert (path is None) == (least == math.inf)
            if path:
                assert (path[0], path[-1]) == (start, goal)
            if goal in ring.scene.reachable(start, math.inf, diagonal):  # Not through a gap.
                assert cost_of(ring, path) == pytest.approx(least, rel=1e-4)

        eye = cell()
        seen = {ring.map.wrapped(each) for each in flat.scene.field_of_view(eye + flat.first, 6)}
        assert ring.scene.field_of_view(eye, 6) == seen
        for edited in (cell(), cell()):
            ring.edit(*edited)
            flat.edit(*edited)


def cost_of(land, path):
    """By the distance to each cell from the one before, which must be one step."""
    total = 0
    for start, end in itertools.pairwise(path):
        grid = land.map.grid
        dx, dy = land.map.displacement(grid.center(*start), grid.center(*end))
        assert abs(dx) < 2 * grid.tile_width
        assert abs(dy) < 2 * grid.tile_height
        slants = {"staggered": not (dx and dy), "hexagonal": False}
        is_diagonal = slants.get(grid.orientation, start[0] != end[0] and start[1] != end[1])
        weight = land.map.layers["ground"][end].properties.get("cost", 1)
        total += weight * (math.sqrt(2) if is_diagonal else 1)
    return total


def field(wrap="both", **options):
    """20 by 12 cells of 16 pixels, none of them walls."""
    tilemap = tw.TileMap(20, 12, tw.SquareGrid(16, 16), properties={"wrap": wrap})
    tiles = tw.Tileset("tiles", 16, 16, tw.Image(noise(64, 16) | np.uint8([0, 0, 0, 255])))
    tiles.info(3).properties["solid"] = True
    ground = tilemap.add_tile_layer("ground")
    for x, y in np.ndindex(20, 12):
        ground[x, y] = tiles[(x * x + y) % 3]
    return tw.Scene(tilemap, **options), ground, tiles[3]


def shot(view, size=(160, 120), **options):
    surface = pygame.Surface(size, 0, 32)
    view.draw(surface, **options)
    return pygame.surfarray.array3d(surface)


@pytest.mark.parametrize("smoothing_ms", [0, 60])
def test_a_following_camera_crosses_the_seam_with_no_jump(smoothing_ms):
    scene, _, _ = field()
    hero = scene.spawn(tw.Image(noise(8, 8)), (300, 100))
    view, before = tw.View(scene, follow=hero, smoothing_ms=smoothing_ms), None
    for frame in range(130):
        hero.move(6, -4)
        scene.update(20)
        picture = shot(view, alpha=0.5)
        assert scene.tilemap.rect.holds(*hero.center)
        if frame > 40:  # It has caught up.
            assert np.subtract(view.center, before[0]) == pytest.approx((6, -4), abs=0.01)
            assert np.array_equal(picture[:30, 4:], before[1][6:36, :-4])
            assert view.to_world(view.to_screen(hero.center)) == pytest.approx(hero.center)
            assert math.dist(view.to_screen(hero.center), (80, 60)) < 40
            assert view.cell_at(view.to_screen(hero.center)) == hero.cell
        before = view.center, picture


@pytest.mark.parametrize("zoom", [1, 0.5, 0.25])
def test_loose_tiles_and_parallax_layers_repeat(zoom):
    scene, ground, wall = field()
    tilemap = scene.tilemap
    loose = np.ones(1, ground.loose.dtype)
    loose["x"], loose["y"], loose["cell"] = 299, 21, tilemap.tilesets.cell(wall)
    ground.loose = loose
    far = tilemap.add_tile_layer("far", parallax=(0.5, 0.5))
    far[3, 3] = wall
    view = tw.View(tilemap, zoom)
    view.topleft = -960, 384
    across, down = int(320 * zoom), int(192 * zoom)
    picture = shot(view, (3 * across, 3 * down))
    assert np.array_equal(picture[across:], picture[:-across])
    assert np.array_equal(picture[:, down:], picture[:, :-down])
    far.visible, view.zoom = False, 1
    assert np.array_equal(shot(view, (320, 192)), tw.render(tilemap)[..., :3].swapaxes(0, 1))


def test_a_door_leads_to_and_from_a_room_that_wraps(tmp_path):
    rooms = {"inn": {"map": "@.. ... ..."}, "globe": {"map": "..#. .... ....", "wrap": "both"}}
    scene, hero = play(tmp_path, rooms)
    view = tw.View(scene, follow=hero)
    before = shot(view)
    scene.warp(hero, (0, 1), room="globe")
    walk(hero, "left " * 9)
    assert hero.cell == (3, 1)
    assert shot(view).any(axis=2)[:40].any()
    scene.warp(hero, (0, 0), room="inn")
    walk(hero, "left")
    assert np.array_equal(shot(view), before)


def test_a_fixed_screen_shows_a_sprite_at_both_edges():
    scene, _, _ = field()
    sprite = pygame.sprite.Sprite()
    sprite.image, sprite.rect = pygame.Surface((10, 10)), pygame.Rect(315, 50, 10, 10)
    sprite.image.fill("red")
    for source in (scene, scene.tilemap):
        picture = shot(tw.View(source), (320, 192), sprites=[sprite])
        red = (picture[:, 55] == (255, 0, 0)).all(axis=1)
        assert np.flatnonzero(red).tolist() == [*range(5), *range(315, 320)]


def test_a_walker_goes_the_short_way_and_is_saved_on_it(tmp_path):
    ends = []
    for restores in (False, True):
        scene, ground, wall = field()
        hero = scene.spawn(at=(40, 28), size=(8, 8), name="hero")
        if restores:
            scene.restore(tmp_path / "save")
        else:
            assert hero.walk_to((16, 10), speed=100)
            for _ in range(25):
                scene.update(20)
            ground[19, 11] = wall
            scene.update(20)
            scene.save(tmp_path / "save")
        places = [(scene.update(20), hero.center)[1] for _ in range(70)]
        assert hero.cell == (16, 10)
        assert hero.route is None
        ends.append(places)
    assert ends[0] == ends[1]


def test_wrapping_that_is_set_during_play_counts_at_once_and_is_saved(tmp_path):
    scene, _, _ = field(None)
    hero, view = scene.spawn(at=(8, 24), size=(8, 8)), tw.View(scene, clamp=False)
    view.topleft = -100, 0
    assert hero.move(-20, 0)
    assert len(scene.path((0, 0), (19, 0))) == 20
    assert not shot(view)[:100].any()
    scene.tilemap.wrap = "across"
    assert not hero.move(-20, 0)
    assert hero.move(0, -40)[0].is_edge
    assert scene.path((0, 0), (19, 0)) == [(0, 0), (19, 0)]
    assert shot(view)[:100].any()
    scene.save(tmp_path / "save")
    scene.reset()
    assert len(scene.path((0, 0), (19, 0))) == 20
    assert not shot(view)[:100].any()
    scene.restore(tmp_path / "save")
    assert scene.tilemap.wrap == "across"


def test_sight_and_fog_go_over_the_seam(tmp_path):
    scene, ground, wall = field("across")
    hero, other = (scene.spawn(at=(x, 92), size=(8, 8)) for x in (24, 280))
    ground[10, 5] = wall
    assert scene.can_see(hero, other)
    assert scene.raycast(hero, other.center).contact.cell == (10, 5)
    hero.face(other.center)
    assert hero.facing == (-1, 0)
    view = tw.View(scene, follow=hero)
    clear = shot(view)
    scene.fog.add_eye(hero, 4)
    assert scene.fog[other] == scene.fog[-2, 5] == tw.Visibility.VISIBLE
    assert np.array_equal(shot(view)[30:130, 56:64], clear[30:130, 56:64])
    ground[19, 5] = wall
    assert not scene.can_see(hero, other)
    assert scene.fog[other] == tw.Visibility.REMEMBERED
    assert np.array_equal(shot(view), shot(tw.View(scene, follow=hero)))
    known = scene.fog.read()
    scene.save(tmp_path / "save")
    scene.fog.forget()
    scene.restore(tmp_path / "save")
    assert np.array_equal(scene.fog.read(), known)


def test_a_platform_carries_and_pushes_over_the_seam():
    scene, _, _ = field(movement="platform")
    lift = scene.spawn(at=(300, 100), size=(40, 8), solid=True)
    rider, crate = scene.spawn(at=(312, 92), size=(8, 8)), scene.spawn(at=(20, 100), size=(8, 8))
    lift.ghost = True
    lift.patrol([lift.center, (400, 96)], 100, "once")
    for _ in range(60):
        rider.steer(tw.Controls(), 20)
        scene.update(20)
    assert (lift.rect.midbottom, rider.rect.midbottom) == ((80, 100), (92, 92))
    assert crate.rect.left == lift.rect.right


def test_a_fast_trigger_meets_a_player_over_the_seam():
    tilemap = field()[0].tilemap
    things = tilemap.layers.add(tw.ObjectLayer("things"))
    words = {"actor": True, "on_touch": "emit hit"}
    things.add(tw.MapObject(name="dart", x=290, y=50, width=4, height=4, properties=words))
    scene = tw.Scene(tilemap)
    scene.spawn(at=(10, 56), size=(8, 8))
    scene.actor("dart").patrol([(380, 52)], 10_000, "once")
    assert [event.name for event in scene.update(20) if event.name] == ["hit"]


def test_a_text_map_wraps_by_its_keyword(tmp_path):
    rooms = {"hall": {"map": "@.#* .... #...", "wrap": "both"}}
    _, hero = play(tmp_path, rooms, {"*": {"on_enter": "emit star"}})
    assert [event.name for event in walk(hero, "left") if event.name] == ["star"]
    assert hero.cell == (3, 0)
    walk(hero, "left up right")
    assert hero.cell == (3, 2)


def test_a_wrapping_room_cannot_have_an_exit_over_its_seam(tmp_path):
    rooms = {
        "a": {"map": "@.. ... ...", "wrap": "across", "east": "b"},
        "b": {"map": "... ... ..."},
    }
    with pytest.raises(tw.MapError, match="cannot wrap: its edges lead to other rooms"):
        play(tmp_path, rooms)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tw.TileMap(8, 8, GRIDS["square"], infinite=True), "no fixed size"),
        (lambda: tw.TileMap(8, 7, tw.IsometricGrid(18, 9)), "odd size"),
        (lambda: tw.TileMap(8, 7, GRIDS["hexagonal"]), "even number"),
        (lambda: tw.TileMap(2, 8, GRIDS["square"]), "less than 3"),
    ],
)
def test_a_map_that_cannot_wrap_says_why(make, cause):
    with pytest.raises(tw.MapError, match=cause):
        make().wrap = "both"
    tilemap = make()
    tilemap.properties["wrap"] = "both"
    with pytest.raises(tw.MapError, match=cause):
        tw.Scene(tilemap)
    with pytest.raises(tw.MapError, match=cause):
        shot(tw.View(tilemap))


def test_autotiling_that_would_leave_a_seam_is_refused():
    tilemap = tw.TileMap(8, 8, GRIDS["square"])
    tw.add_terrain(tilemap.add_tile_layer("rock"), "rock", sheet("rock", 12, 4), "blob47")
    with pytest.raises(tw.MapError, match="wrap was set first"):
        tilemap.wrap = "across"


def test_a_rules_file_can_wrap_a_map_and_add_its_terrains(tmp_path):
    pygame.image.save(pygame.Surface((12 * 8, 4 * 8)), tmp_path / "rock.png")
    (tmp_path / "rules.toml").write_text(
        'format = 1\n[map]\nwrap = "across"\n[terrains.rock]\nsheet = "rock.png"\nlayout = "blob47"'
    )
    path = write_map(tmp_path / "game.toml", "@..... ...... ......")
    layer = tw.Scene(tw.load_world(path, rules=tmp_path / "rules.toml")).tilemap.layers["map"]
    layer.paint([(5, 1), (0, 1), (2, 1), (3, 1)], "rock")
    assert (layer[5, 1], layer[0, 1]) == (layer[2, 1], layer[3, 1])


def test_a_terrain_set_is_fitted_over_the_seam():
    def painted(cell):
        tilemap = tw.TileMap(16, 16, GRIDS["square"], properties={"wrap": "both"})
        tilemap.tilesets.add(terrain_set("corner", chain("corner", 1, 2)))
        ground = tilemap.add_tile_layer("ground")
        ground.paint(np.ones((16, 16), bool), ground.terrains[0])
        ground.paint([cell], ground.terrains[1])
        return ground

    ground, middle = painted((0, 15)), painted((8, 7))
    before = ground.cells.copy()
    assert np.array_equal(before, np.roll(middle.cells, 8, (0, 1)))
    with pytest.raises(tw.MapError, match="smaller parts"):
        ground.paint([(x, 4) for x in range(15)], ground.terrains[1])
    assert np.array_equal(ground.cells, before)


@pytest.mark.parametrize("wrap", ["across", "down", "both"])
@pytest.mark.parametrize("grid", ["isometric", "oblique"])
def test_a_game_goes_round_a_slanted_map(grid, wrap, tmp_path):
    grid = {
        "isometric": tw.IsometricGrid(32, 16, 9),
        "oblique": tw.SquareGrid(16, 16, skew=(6, 0)),
    }[grid]
    tilemap = tw.TileMap(12, 9, grid, properties={"wrap": wrap})
    tiles = tw.Tileset("tiles", 16, 16, tw.Image(noise(64, 16) | np.uint8([0, 0, 0, 255])))
    tiles.info(3).properties["on_enter"] = "add laps"
    ground = tilemap.add_tile_layer("ground")
    for x, y in np.ndindex(12, 9):
        ground[x, y] = tiles[3 if (x, y) == (0, 0) else (x * x + y) % 3]
    scene, step = tw.Scene(tilemap), (0, 1) if wrap == "down" else (1, 0)
    hero = scene.spawn(tw.Image(noise(4, 4)), np.add(grid.center(*step), (0, 2)))
    by = np.subtract(grid.center(*step), grid.center(0, 0)) / 2
    view, before = tw.View(scene, follow=hero), None
    for _ in range(2 * 2 * (9 if wrap == "down" else 12)):
        assert not hero.move(*by)
        scene.update(20)
        picture = shot(view, (64, 48), alpha=0.5)
        assert tilemap.area.holds(*grid.cell_at(*hero.center))
        if before is not None and scene.time_ms > 60:
            assert np.subtract(view.center, before) == pytest.approx(by, abs=1)
            assert view.cell_at(view.to_screen(hero.center)) == hero.cell
            assert picture[30:34, 22:26].all(axis=2).any()
        before = view.center
    assert (hero.cell, scene.flags["laps"]) == (step, 2)
    goal = tilemap.wrapped(np.multiply(step, -2))
    assert hero.walk_to(goal, speed=100)
    scene.save(tmp_path / "save")
    scene.restore(tmp_path / "save")
    scene.update(700)
    assert (hero.cell, hero.route) == (goal, None)
    if wrap != "both":  # Its other two sides are still its edge.
        across = np.subtract(grid.center(*step[::-1]), grid.center(0, 0))
        assert any(each.is_edge for each in hero.move(*across * -4))


@pytest.mark.parametrize(("said", "wrap"), [(True, "both"), ("true", "both"), ("none", None)])
def test_wrap_may_be_a_switch(said, wrap):
    assert field(said)[0].tilemap.wrap == wrap


def test_exports_keep_the_wrapping(tmp_path):
    tilemap = tw.TileMap(6, 4, tw.SquareGrid(16, 16), properties={"wrap": "across"})
    tile = tw.Tileset("tiles", 16, 16, tw.Image(np.full((16, 16, 4), 255, np.uint8)))[0]
    tilemap.add_tile_layer("ground")[5, 1] = tile
    name, data = next(iter(export(tilemap, "packed").files.items()))
    (tmp_path / name).write_bytes(data)
    packed = tw.load(tmp_path / name)
    assert tw.Scene(packed).path((0, 0), (5, 0)) == [(0, 0), (5, 0)]
    assert np.array_equal(shot(tw.View(packed)), shot(tw.View(tilemap)))
    header = export(tilemap, "gba", name="sea").files["sea.h"].decode()
    assert "#define SEA_WRAPS_ACROSS 1" in header
    assert "#define SEA_WRAPS_DOWN 0" in header
