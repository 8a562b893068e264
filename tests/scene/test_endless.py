"""Endless maps, against the same land made as one array."""

import copy
import random
from collections import Counter

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import SIDE, chain, noise, sheet, terrain_set
from tilewright.model import endless

SIZE = 72  # Cells each way that are compared. A wall runs round them, three cells in.
INSIDE = range(4, SIZE - 4)
GRIDS = {
    "square": tw.SquareGrid(SIDE, SIDE),
    "isometric": tw.IsometricGrid(2 * SIDE, SIDE),
    "hexagonal": tw.StaggeredGrid(SIDE, SIDE, "y", "odd", SIDE // 2),
}


def chance(area, salt, blob=1):
    """From 0 to 99 for each cell, by its place alone."""
    y, x = np.mgrid[area.top : area.bottom, area.left : area.right] // blob
    mixed = (x * 73856093 ^ y * 19349663 ^ salt * 83492791) % 1000003
    return mixed * mixed % 1000003 % 100


class Land:
    """Painted ground, autotiled rock, and tall solid trees that are sorted with sprites.

    Its objects are solid boulders, and lamps that become actors.
    """

    def __init__(self, grid, corner, chunk=None):
        self.area = tw.Rect(*corner, SIZE, SIZE)
        self.map = tw.TileMap(SIZE, SIZE, grid, infinite=bool(chunk or any(corner)))
        self.trees = tw.Tileset("trees", 3 * SIDE, 5 * SIDE, tw.Image(noise(6 * SIDE, 5 * SIDE)))
        self.trees.info(0).properties["solid"] = True
        self.is_square = grid.orientation == "orthogonal"
        self.map.tilesets.add(terrain_set("corner", chain("corner", 1, 2) * 2))
        self.map.tilesets.add(self.trees)
        self.ground, self.rock = map(self.map.add_tile_layer, ["ground", "rock"])
        self.props = self.map.add_tile_layer("props", y_sort=True)
        tw.add_terrain(
            self.rock, "rock", sheet("rock", 12, 4), "blob47", properties={"solid": True}
        )
        self.things = self.map.layers.add(tw.ObjectLayer("things"))
        self.fills = Counter()
        if chunk:
            self.map.generate(self.fill, chunk)
        else:
            self.fill(self.area)
        self.scene = tw.Scene(self.map, actors={"lamp": lambda lamp: None})
        self.scene.ambient = (90, 90, 120)
        self.scene.lights.append(tw.Light(self.middle_of(36, 36), 60, shadows=True))
        self.hero = self.scene.spawn(tw.Image(noise(5, 9)), self.middle_of(9, 9), (2, 2))
        self.view = tw.View(self.scene, clamp=False)

    def fill(self, area):
        self.fills[area] += 1
        if self.is_square:
            self.ground.paint(area, "a")
            self.ground.paint(chance(area, 1, 3) < 30, "b", origin=area.topleft)
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        wall = np.isin(x - self.area.x, (3, SIZE - 4)) | np.isin(y - self.area.y, (3, SIZE - 4))
        self.rock.paint(wall | (chance(area, 2, 2) < 14), "rock", origin=area.topleft)
        for row, column in np.argwhere(chance(area, 3) < 1):
            self.props[area.x + column, area.y + row] = self.trees[(area.x + column) % 2]
        for row, column in np.argwhere(self.has_things(area)).tolist():
            cell = area.x + column, area.y + row
            x, y = self.map.grid.center(*cell)
            if self.map.grid.orientation == "isometric":
                x, y = cell[0] * SIDE, cell[1] * SIDE
            thing = tw.MapObject(str(cell), x, y, SIDE, SIDE, tile=self.trees[1])
            thing.class_name = "lamp" if cell[0] % 2 else "boulder"
            thing.properties.update({"light": 9} if cell[0] % 2 else {"solid": True})
            self.things.add(thing)

    def has_things(self, area):
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        return ((x - self.area.x) % 7 == 5) & ((y - self.area.y) % 9 == 6) & (chance(area, 4) < 70)

    def touch(self, kind, x, y):
        """Change the object that is nearest to a cell, or its actor."""
        area = tw.Rect(*self.cell(x, y), 1, 1).grown(12, 12).clip(self.area)
        self.rock.read(area)
        cells = (np.argwhere(self.has_things(area))[:, ::-1] + area.topleft).tolist()
        name = str(tuple(cells[kind % len(cells)]))
        actor = next((each for each in self.scene.actors if each.name == name), None)
        if actor is not None:
            actor.remove() if kind % 2 else actor.place(actor.rect.x + 3, actor.rect.y)
        elif (thing := self.things.find(name)) and thing.class_name == "boulder":
            setattr(thing, *(("layer", None) if kind % 2 else ("y", thing.y + 2)))

    def cell(self, x, y):
        return self.area.x + x, self.area.y + y

    def middle_of(self, x, y):
        return self.map.grid.center(*self.cell(x, y))

    def picture(self, x, y):
        surface = pygame.Surface((12 * SIDE, 8 * SIDE))
        self.view.size, self.view.center = surface.get_size(), self.middle_of(x, y)
        self.view.draw(surface)
        return pygame.image.tobytes(surface, "RGB")

    def edit(self, kind, x, y):
        if kind == 0:
            self.rock.paint(self.cell(x, y), "rock")
        elif kind == 1:
            self.rock.paint(tw.Rect(*self.cell(x, y), 3, 2), None)
        elif kind == 2 and self.is_square:
            self.ground.paint(self.cell(x, y), "ab"[x % 2])
        else:
            self.props[self.cell(x, y)] = None if x % 2 else self.trees[0]

    def answers(self, start, goal):
        scene, (x, y), (to_x, to_y) = self.scene, self.middle_of(*start), self.middle_of(*goal)
        self.hero.place(x, y)
        contacts = [(each.cell, each.normal) for each in self.hero.move(to_x - x, to_y - y)]
        hit = scene.raycast((x, y), (to_x, to_y))
        return (
            self.picture(*(min(max(each, 24), SIZE - 24) for each in start)),
            contacts,
            self.hero.rect,
            hit and hit.point,
            scene.path(self.cell(*start), self.cell(*goal), diagonal=start[0] % 2),
            scene.distance_field(self.cell(*start), limit=9).distance(
                self.cell(start[0], start[1] + 1)
            ),
        )

    def things_in(self, area):
        cells = (np.argwhere(self.has_things(area))[:, ::-1] + area.topleft).tolist()
        things = filter(None, (self.things.find(str(tuple(cell))) for cell in cells))
        actors = {each.name: each.rect for each in self.scene.actors}
        return [(each.name, each.rect, actors.get(each.name)) for each in things]

    def drop_chunks(self):
        for _ in range(3):
            self.map._generator._sweep()
            self.map._generator.objects.see_off()


@pytest.mark.parametrize(
    ("grid", "corner", "chunk"),
    [
        ("square", (0, 0), 32),
        ("square", (-41, -30), 27),
        ("isometric", (-30, -44), 32),
        ("hexagonal", (0, 0), 21),
    ],
)
def test_an_endless_map_equals_a_finite_one_however_it_is_visited(grid, corner, chunk, tmp_path):
    dice, slot = random.Random(chunk), tmp_path / "slot"
    whole, land = Land(GRIDS[grid], corner), Land(GRIDS[grid], corner, chunk)
    found = 0
    for step in range(12):
        start, goal = ((dice.choice(INSIDE), dice.choice(INSIDE)) for _ in range(2))
        for _ in range(3):
            on_border = (dice.choice(INSIDE) + corner[0]) // chunk * chunk - corner[0]
            edit = dice.randrange(4), min(max(on_border - dice.randrange(3), 5), SIZE - 8)
            edit += (dice.randrange(5, SIZE - 8),)
            whole.edit(*edit)
            land.edit(*edit)
        touch = dice.randrange(6), *start
        whole.touch(*touch)
        land.touch(*touch)
        if dice.random() < 0.4:
            land.drop_chunks()
        if step % 4 == 3:
            land.scene.save(slot)
            if step == 7:
                land.edit(0, 30, 30)
                land.touch(1, 30, 30)
            else:
                land = Land(GRIDS[grid], corner, chunk)
            land.scene.restore(slot)
        expected = whole.answers(start, goal)
        assert land.answers(start, goal) == expected
        found += expected[4] is not None
    assert found > 2
    inner = whole.area.grown(-2, -2)
    for layers in zip(whole.map.cell_layers, land.map.cell_layers, strict=True):
        assert np.array_equal(*(layer.read(inner) for layer in layers))
    assert land.things_in(inner) == whole.things_in(inner)
    land.scene.reset()
    fresh = Land(GRIDS[grid], corner)
    for layers in zip(fresh.map.cell_layers, land.map.cell_layers, strict=True):
        assert np.array_equal(*(layer.read(inner) for layer in layers))


class Plain:
    """Open sky, over solid ground from row 10 down. `more` is also called for each area."""

    def __init__(self, more=lambda plain, area: None, **style):
        self.map = tw.TileMap(0, 0, tw.SquareGrid(SIDE, SIDE), infinite=True)
        self.sheet, self.more, self.fills = sheet(), more, Counter()
        self.sheet.info(0).properties["solid"] = True
        self.map.tilesets.add(self.sheet)
        self.layer = self.map.add_tile_layer("ground", **style)
        self.things = self.map.layers.add(tw.ObjectLayer("things"))

    def start(self):
        self.map.generate(self.fill)
        return self

    def fill(self, area):
        self.fills[area] += 1
        with self.layer.edit(area) as cells:
            cells[max(10 - area.y, 0) :] = 1
        self.more(self, area)


def test_far_chunks_are_dropped_and_only_edits_are_saved(tmp_path):
    plain = Plain().start()
    scene, surface = tw.Scene(plain.map), pygame.Surface((200, 100))
    hero = scene.spawn(at=(2, 10 * SIDE), size=(2, 2))
    view = tw.View(scene, follow=hero)
    plain.layer[1, 10] = None
    for _ in range(300):
        hero.move(-32 * SIDE, 1)
        scene.update(16)
        view.draw(surface)
    assert hero.rect.midbottom == (view.rect.centerx, 10 * SIDE)
    assert max(plain.fills.values()) == 1
    assert len(plain.map._generator.ready) < len(plain.fills) / 3
    scene.save(tmp_path / "slot")
    assert (tmp_path / "slot").stat().st_size < 2000
    assert (plain.layer[1, 10], plain.layer[-200, 10]) == (None, plain.sheet[0])
    assert max(plain.fills.values()) == 2


def test_reading_alone_keeps_memory_bounded():
    plain = Plain().start()
    assert all(plain.layer[32 * n, 10] for n in range(4000))
    assert len(plain.map._generator.ready) <= 3 * 64 * endless._OVERDUE


def test_a_moving_view_fills_ahead_of_need_a_chunk_at_a_time():
    plain = Plain().start()
    view, surface, counts = tw.View(plain.map), pygame.Surface((64 * SIDE, 90 * SIDE)), []
    for frame in range(150):
        view.topleft = 2 * SIDE * frame, 0
        view.draw(surface)
        counts.append(len(plain.fills))
    assert np.diff(counts[20:]).max() == 1


def test_a_layer_with_parallax_is_filled_where_it_is_seen():
    plain = Plain(parallax=(0.25, 1)).start()
    view, surface = tw.View(plain.map), pygame.Surface((64, 20 * SIDE))
    view.topleft = 400_000, 0
    view.draw(surface)
    assert pygame.surfarray.array3d(surface)[:, 10 * SIDE :].all()
    assert len(plain.fills) < 10


def test_render_takes_any_part():
    picture = tw.render(Plain().start().map, (-9000 * SIDE, 9 * SIDE, 3 * SIDE, 2 * SIDE))
    assert not picture[:SIDE].any()
    assert picture[SIDE:].all()


@pytest.mark.parametrize("use", ["read", "draw", "move", "path"])
def test_a_fill_that_raises_leaves_nothing_and_is_tried_again(use):
    def more(plain, area):
        if area.holds(200, 9):
            plain.things.add(tw.MapObject("marker"))
            if broken:
                plain.layer[200, 9] = plain.sheet[1]
                raise KeyError("no seed")

    broken, plain = True, Plain(more).start()
    scene = tw.Scene(plain.map)
    hero, view = scene.spawn(at=(2, 10 * SIDE), size=(2, 2)), tw.View(scene)
    view.topleft = 200 * SIDE, 0
    action = {
        "read": lambda: plain.layer[200, 10],
        "draw": lambda: view.draw(pygame.Surface((64, 64))),
        "move": lambda: hero.move(200 * SIDE, 0),
        "path": lambda: scene.path(hero, (200, 9)),
    }[use]
    with pytest.raises(KeyError, match="no seed"):
        action()
    assert (hero.rect.centerx, plain.things.objects) == (2, [])
    broken = False
    action()
    assert [thing.name for thing in plain.things] == ["marker"]
    assert (plain.layer[200, 9], plain.layer[200, 10]) == (None, plain.sheet[0])


def test_fill_sees_only_what_it_wrote_and_keeps_only_its_area():
    def more(plain, area):
        assert plain.layer[area.x - 1, 20] is None
        plain.layer[area.right, 0] = plain.layer[area.x - 1, 0] = plain.sheet[1]

    assert not Plain(more).start().layer.read((-64, 0, 128, 1)).any()


def test_cells_that_the_map_had_stay_over_what_is_generated():
    plain = Plain()
    plain.layer[-40, 12] = plain.sheet[2]
    plain.start()
    assert (plain.layer[-40, 12], plain.layer[-41, 12]) == (plain.sheet[2], plain.sheet[0])
    assert plain.map.area == plain.layer.area == (-48, 0, 80, 32)
    assert plain.layer.count == 80 * 22


def test_searches_are_bounded():
    def more(plain, area):
        for cell in (4, 5), (6, 5), (5, 4), (5, 6):
            plain.layer[cell] = plain.sheet[0]

    plain = Plain(more).start()
    scene = tw.Scene(plain.map)
    assert scene.path((0, 0), (5, 5)) is None
    assert scene.path((0, 0), (10**6, 0)) is None
    assert scene.distance_field((0, 0)).distance((-60, 0)) == 60
    assert len(plain.fills) < 100
    assert len(scene.path((0, 0), (3000, 0))) == 3001
    assert scene.distance_field((0, 0), limit=150).distance((-150, 0)) == 150
    assert scene.raycast((0, 0), (0, -1e8)).contact.is_edge
    assert scene.can_see((0, 0), (0, -1000 * SIDE))


def test_a_walker_and_a_faller_go_on_into_new_chunks():
    scene = tw.Scene(Plain().start().map, movement="platform")
    faller = scene.spawn(size=(2, 2))
    assert faller.rect.bottom == 10 * SIDE
    faller.place(-5000, -60 * SIDE)
    walker = scene.spawn(at=(2, 3), size=(2, 2), controller=tw.Walker())
    assert walker.walk_to((400, 0), speed=400 * SIDE)
    events = []
    for _ in range(300):
        faller.steer(tw.Controls(), 33)
        events += scene.update(33)
    assert (faller.rect.bottom, walker.cell) == (10 * SIDE, (400, 0))
    assert [event.kind for event in events] == ["arrived"]


def chests(plain, area):
    if area.y == 0 and 0 <= area.x <= 96:
        chest = tw.MapObject(f"chest {area.x}", area.x * SIDE, 9 * SIDE, SIDE, SIDE)
        chest.class_name, chest.properties["light"] = "chest", 20
        plain.things.add(chest)


def test_generated_objects_keep_their_changes_through_drops_and_saves(tmp_path):
    def game():
        plain = Plain(chests).start()
        return plain, tw.Scene(plain.map, actors={"chest": lambda actor: None})

    def visit(*columns):
        for x in columns:
            assert plain.layer[x, 10]
        scene.update(16)
        return sorted(actor.name for actor in scene.actors), len(scene.lights)

    plain, scene = game()
    assert visit(0, 32, 64) == (["chest 0", "chest 32", "chest 64"], 3)
    scene.actor("chest 32").remove()
    scene.actor("chest 64").place(7, 7)
    for _ in range(3):
        plain.map._generator._sweep()
    assert visit(0, 32, 64)[0] == ["chest 0", "chest 64"]
    assert len(plain.things.objects) == 3
    scene.save(tmp_path / "slot")
    visit(96)
    for games in [(plain, scene), game()]:
        plain, scene = games
        scene.restore(tmp_path / "slot")
        assert visit(96, 64, 32, 0) == (["chest 0", "chest 64", "chest 96"], 4)
        assert (scene.actor("chest 64").rect.topleft, len(plain.things.objects)) == ((7, 7), 4)
    scene.reset()
    assert visit(0, 32, 64, 96) == ([f"chest {x}" for x in (0, 32, 64, 96)], 4)


def test_a_layer_is_generated_only_if_it_comes_before_the_scene(tmp_path):
    def more(plain, area):
        for layer in plain.map.layers.of(tw.TileLayer)[1:]:
            layer[area.topleft] = plain.sheet[1]

    plain = Plain(more).start()
    assert plain.layer[0, 10]
    early = plain.map.add_tile_layer("early")
    assert early[0, 0] == plain.sheet[1]
    tw.Scene(plain.map)
    plain.map.add_tile_layer("late")
    with pytest.raises(ValueError, match="layer 'late': add it before making the scene"):
        early[500, 0]


def test_mistakes_are_named():
    plain = Plain(lambda plain, area: scene.is_solid((9000, 0)))
    with pytest.raises(ValueError, match="infinite=True"):
        tw.TileMap(4, 4, plain.map.grid).generate(print)
    with pytest.raises(ValueError, match="from 1 to 1024"):
        plain.map.generate(print, chunk=0)
    with pytest.raises(TypeError, match="must be a function"):
        plain.map.generate(None)
    scene = tw.Scene(plain.start().map)
    with pytest.raises(RuntimeError, match="fill cannot draw, move or search"):
        plain.layer[0, 0]
    with pytest.raises(ValueError, match="endless already"):
        plain.start()
    with pytest.raises(ValueError, match="before calling generate"):
        tw.add_terrain(plain.layer, "rock", plain.sheet, "single")
    with pytest.raises(tw.LimitError):
        plain.layer.read((0, 0, 10**6, 10**6))


def test_nothing_is_lost_by_a_copy_or_a_file(tmp_path):
    tilemap = Plain().start().map
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(tilemap)
    with pytest.raises(tw.MapError, match=r"cannot hold the endless map beyond the cells \(0, 0"):
        tw.save(tilemap, tmp_path / "land.tmx")
    tw.save(tilemap, tmp_path / "land.tmx", drop=True)
    assert tw.load(tmp_path / "land.tmx").tile_layer("ground").count == 32 * 22


def test_sight_crosses_chunks():
    scene = tw.Scene(Plain().start().map)
    seen = scene.field_of_view((-3200, 5), 20)
    assert {(-3220, 5), (-3180, 5), (-3200, -15), (-3200, 10)} <= seen
    assert (-3200, 11) not in seen
