"""Walkers among edits and solid actors: each arrives or is reported, and few are disturbed."""

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, GRIDS, box_at, box_on, drawn, pick, scene_of, tile
from tests.motion.oracle import cells_of
from tilewright.model.objects import MapObject, ObjectLayer

OPEN = " ".join(["." * 11] * 11)


def run(scene, frames=600, ms=FRAME_MS):
    return [event for _ in range(frames) for event in scene.update(ms)]


def kinds(events):
    return [event.kind for event in events]


def put(scene, cell, glyph):
    scene.tilemap.layers[0][cell] = None if glyph == "." else tile(scene.tilemap, glyph)


def disturbed_by(scene, walkers, edit):
    routes = [each.route for each in walkers]
    edit()
    for _ in range(4):
        scene.update(0)
    return [each for each, route in zip(walkers, routes, strict=True) if each.route is not route]


def test_an_edit_disturbs_only_the_walkers_that_it_concerns():
    scene = scene_of(" ".join(["." * 40] * 3 + ["#" * 9 + "." * 31] + ["." * 40] * 26))
    straight, round_about = walkers = box_on(scene, (0, 20)), box_on(scene, (0, 1))
    assert straight.walk_to((39, 20))
    assert round_about.walk_to((0, 5))
    assert disturbed_by(scene, walkers, lambda: put(scene, (30, 10), "#")) == []
    assert disturbed_by(scene, walkers, lambda: put(scene, (30, 10), ".")) == []
    assert disturbed_by(scene, walkers, lambda: put(scene, (12, 3), "#")) == []
    assert disturbed_by(scene, walkers, lambda: put(scene, (1, 3), ".")) == [round_about]
    assert disturbed_by(scene, walkers, lambda: put(scene, (30, 20), "5")) == [straight]
    run(scene, 120)
    assert disturbed_by(scene, [straight], lambda: put(scene, (1, 20), "#")) == []


def test_a_first_wall_an_object_and_a_pick_up_disturb_no_one_else():
    scene = scene_of(OPEN, {"$": {"on_enter": "emit coin"}})
    things, walker = scene.tilemap.layers.add(ObjectLayer("things")), box_on(scene, (0, 0))
    put(scene, (9, 9), ".")
    assert walker.walk_to((10, 0))
    assert disturbed_by(scene, [walker], lambda: put(scene, (5, 8), "#")) == []
    assert disturbed_by(scene, [walker], lambda: put(scene, (5, 0), "$")) == []
    crate = MapObject("", 80, 100, 16, 16, properties={"solid": True})
    assert disturbed_by(scene, [walker], lambda: things.add(crate)) == []
    assert disturbed_by(scene, [walker], lambda: setattr(crate, "y", 0)) == [walker]


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("name", [*GRIDS, "wrapping"])
def test_after_any_edit_every_walker_has_a_cheapest_path(name, diagonal):
    rng, grid = np.random.default_rng(len(name)), GRIDS.get(name, GRIDS["orthogonal"])
    glyphs = rng.choice(list(".....##5"), (36, 36))
    scene = tw.Scene(drawn(" ".join(map("".join, glyphs)), grid=grid))
    scene.tilemap.wrap = "both" if name == "wrapping" else None
    floor = [(x, y) for x, y in cells_of(scene.tilemap.area) if glyphs[y, x] == "."]
    trips = {}
    for _ in range(25):
        start = pick(rng, floor)
        if (goal := pick(rng, list(scene.reachable(start, 14, diagonal)))) != start:
            trips[walker := box_on(scene, start, (3, 3))] = goal
            assert walker.walk_to(goal, 0, diagonal)
    spared = 0
    for _ in range(25):
        cell, glyph = pick(rng, cells_of(scene.tilemap.area)), pick(rng, "..#5")
        if any(walker.cell == cell for walker in trips):
            continue
        spared += len(trips) - len(disturbed_by(scene, trips, lambda: put(scene, cell, glyph)))  # noqa: B023
        trips = {walker: goal for walker, goal in trips.items() if walker.route}
        for walker, goal in trips.items():
            cheapest = scene.distance_field(goal, diagonal, like=walker, limit=60).distance(walker)
            assert walker.route._plan.cost == pytest.approx(cheapest, abs=0.02)
    assert spared > 200


def test_a_far_room_that_loads_disturbs_no_walker():
    rooms = [
        tw.Room(str(n), lambda: drawn("#..... ......"), (96 * n, 0), (96, 32)) for n in range(9)
    ]
    scene = tw.Scene(tw.World(rooms))
    walker = box_on(scene, (0, 1))
    assert walker.walk_to((2, 0))
    assert disturbed_by(scene, [walker], lambda: scene.is_solid((96 * 7 + 1, 1))) == []
    assert scene.is_solid((96 * 7 + 1, 1))


def test_a_horde_takes_turns_to_find_a_shortcut(tmp_path):
    def start():
        scene = scene_of("......... ########. .........")
        for number in range(30):
            assert box_on(scene, (0, 0), name=str(number)).walk_to((0, 2), 10)
        return scene

    def shortened(scene):
        scene.update(FRAME_MS)
        return sorted(each.name for each in scene.actors if len(each.route.corners) < 9)

    scene, restored = start(), start()
    put(scene, (1, 1), ".")
    for count in (8, 16, 24, 30):
        scene.save(tmp_path / "game.json")
        restored.restore(tmp_path / "game.json")
        assert (names := shortened(scene)) == shortened(restored)
        assert len(names) == count


def test_a_walker_whose_last_way_is_shut_is_blocked():
    scene = scene_of(".....")
    walker = box_on(scene, (0, 0))
    assert walker.walk_to((4, 0))
    put(scene, (3, 0), "#")
    assert run(scene) == [tw.Event("blocked", "", walker)]
    assert walker.route is None


@pytest.mark.parametrize("ms", [1000 / 144, 1000 / 30, 3000])
@pytest.mark.parametrize("size", [(10, 10), (16, 16), (30, 30)])
def test_a_walker_goes_round_a_solid_actor(size, ms):
    scene = scene_of(OPEN)
    walker = box_on(scene, (1, 5), size)
    box_on(scene, (5, 5), (16, 16), solid=True)
    assert walker.walk_to((9, 5), speed=60)
    assert kinds(run(scene, 600, ms)) == ["arrived"]
    assert walker.cell == (9, 5)


def test_it_squeezes_past_one_where_no_cell_is_free():
    scene = scene_of("......... .........")
    walker = box_on(scene, (0, 0))
    box_at(scene, 64, 8, 16, 16, solid=True)
    assert walker.walk_to((8, 0))
    assert kinds(run(scene)) == ["arrived"]


@pytest.mark.parametrize("every", [1, 7, 10_000])
@pytest.mark.parametrize(
    "rows", [OPEN, " ".join(["." * 30, *["#" * 4 + "." + "#" * 24 + "."] * 9, "." * 30])]
)
def test_it_gets_there_however_often_it_is_sent(rows, every):
    scene = scene_of(rows)
    walker = box_on(scene, (4, 0))
    box_on(scene, (4, 5), (16, 16), solid=True)
    for frame in range(900):
        assert frame % every or walker.walk_to((4, 10), speed=150)
        if events := scene.update(FRAME_MS):
            break
    assert kinds(events) == ["arrived"]


@pytest.mark.parametrize("steps", [False, True])
@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("name", GRIDS)
def test_two_solid_walkers_that_meet_head_on_both_arrive(name, diagonal, steps):
    rng = np.random.default_rng(len(name))
    for ends in [((2, 5), (8, 5)), ((5, 2), (5, 7)), ((2, 2), (8, 8))]:
        scene = tw.Scene(drawn(OPEN, grid=GRIDS[name]))
        size = pick(rng, [(6, 6), (12, 7)] + [(16, 16)] * (name == "orthogonal"))
        for start, goal in (ends, ends[::-1]):
            walker = box_on(
                scene, start, size, solid=True, controller=tw.Stepper() if steps else tw.Walker()
            )
            assert walker.walk_to(goal, pick(rng, [60, 60, 130]), diagonal)
        assert kinds(run(scene, 500, pick(rng, [FRAME_MS, 2 * FRAME_MS]))) == ["arrived"] * 2


@pytest.mark.parametrize("goal", [(8, 0), (4, 0)])
def test_a_walker_that_cannot_get_past_names_who_is_in_the_way(goal):
    scene = scene_of(".........")
    walker, guard = box_on(scene, (0, 0)), box_on(scene, (4, 0), (16, 16), solid=True)
    assert walker.walk_to(goal)
    assert run(scene) == [tw.Event("blocked", "", walker, guard.spot)]
    assert walker.route is None


def test_it_waits_a_moment_for_the_way_to_clear():
    scene = scene_of(".........")
    walker, guard = box_on(scene, (3, 0)), box_on(scene, (4, 0), (16, 16), solid=True)
    assert walker.walk_to((8, 0))
    assert run(scene, 40) == []
    guard.remove()
    assert kinds(run(scene)) == ["arrived"]


def test_one_of_two_that_meet_in_a_corridor_backs_out_of_it():
    scene = scene_of("...#####... ........... ...#####...")
    for start, goal in [((0, 1), (10, 1)), ((10, 1), (0, 1))]:
        assert box_on(scene, start, (12, 12), solid=True).walk_to(goal)
    assert kinds(run(scene, 1500)) == ["arrived"] * 2


def test_it_walks_through_those_whose_groups_it_passes():
    scene = scene_of("......... .........")
    walker, friend = box_on(scene, (0, 0)), box_on(scene, (4, 0), (16, 16), solid=True)
    box_on(scene, (4, 1), (16, 16), solid=True)
    friend.groups, walker.passes = "friend", "friend"
    assert walker.walk_to((8, 0))
    assert kinds(run(scene)) == ["arrived"]


def test_one_that_steps_by_cells_gives_up_on_a_cell():
    scene = scene_of(".....")
    walker = box_on(scene, (0, 0), controller=tw.Stepper())
    box_at(scene, 48, 0, 6, 16, solid=True)
    assert walker.walk_to((4, 0))
    assert kinds(run(scene)) == ["blocked"]
    assert walker.center == scene.room.center_of((2, 0))


def test_it_follows_a_slower_walker_down_a_corridor():
    scene = scene_of("." * 14)
    fast, slow = (box_on(scene, (x, 0), (14, 14), solid=True) for x in (0, 1))
    assert fast.walk_to((12, 0), 200)
    assert slow.walk_to((13, 0), 25)
    assert kinds(run(scene)) == ["arrived"] * 2


def test_a_patrol_reports_each_hold_up_once_and_goes_on():
    scene = scene_of(".....#...")
    guard = box_on(scene, (0, 0))
    guard.patrol([guard.center, scene.room.center_of((8, 0))], 100, "once")
    [event] = run(scene)
    assert (event.kind, event.spot.cell) == ("blocked", (5, 0))
    put(scene, (5, 0), ".")
    assert kinds(run(scene)) == ["arrived"]


@pytest.mark.parametrize("seed", range(3))
def test_in_a_jam_every_walker_arrives_or_is_reported(seed):
    rng = np.random.default_rng(seed)
    scene = scene_of(" ".join([".......#......."] * 4 + ["." * 15] * 2 + [".......#......."] * 4))
    sides = [rng.permutation(cells_of(tw.Rect(x, 0, 6, 10))).tolist() for x in (0, 9)]
    walkers = []
    for own, other in (sides, sides[::-1]):
        for start, goal in zip(own[:8], other[8:], strict=False):
            walkers.append(box_on(scene, start, (10, 10), solid=True))
            assert walkers[-1].walk_to(goal, 60, True)
    events = run(scene, 1500)
    assert sorted(map(id, walkers)) == sorted(id(event.actor) for event in events)
    assert kinds(events).count("arrived") >= 16


@pytest.mark.parametrize(("side", "diagonal"), [(6, True), (14, False), (16, True)])
def test_thirty_solid_walkers_all_get_through_a_door_of_one_cell(side, diagonal):
    rng, wall = np.random.default_rng(side), ["." * 10 + "#" + "." * 14] * 6
    scene = scene_of(" ".join([*wall, "." * 25, *wall]))
    starts = rng.permutation(cells_of(tw.Rect(0, 0, 9, 13))).tolist()
    goals = rng.permutation([(14 + 2 * x, 2 * y) for x, y in cells_of(tw.Rect(0, 0, 6, 7))])
    for start, goal in zip(starts, goals[:30].tolist(), strict=False):
        assert box_on(scene, start, (side, side), solid=True).walk_to(goal, 60, diagonal)
    assert kinds(run(scene, 1200, 33)) == ["arrived"] * 30


@pytest.mark.parametrize("length", [5, 20])
def test_two_that_can_never_pass_give_up_within_half_a_minute(length):
    scene = scene_of("." * length)
    for start, goal in [(0, length - 1), (length - 1, 0)]:
        assert box_on(scene, (start, 0), (12, 12), solid=True).walk_to((goal, 0))
    assert kinds(run(scene, 900, 33)) == ["blocked"] * 2


@pytest.mark.parametrize("upset", ["edit", "guard", "fall"])
def test_one_sent_to_an_actor_on_a_bridge_does_not_arrive_under_it(upset, tmp_path):
    def start():
        scene = scene_of("......... ......... .S^===^S. ......... .........")
        walker, hero = box_on(scene, (4, 4), name="walker"), box_on(scene, (4, 2), name="hero")
        hero.plane = 1
        assert walker.walk_to(hero)
        return scene

    start().save(tmp_path / "game.json")
    (scene := start()).restore(tmp_path / "game.json")
    walker = scene.actor("walker")
    if upset == "fall":
        while walker.cell != (4, 2):
            assert scene.update(FRAME_MS) == []
        walker.plane = 0
    for x in (2, 6):
        for y in (3, 4):
            if upset == "edit":
                put(scene, (x, y), "5")
            elif upset == "guard":
                box_on(scene, (x, y), (16, 16), solid=True)
    assert kinds(run(scene, 900)) == ["arrived"]
    assert (walker.cell, walker.plane) == ((4, 2), 1)


@pytest.mark.parametrize("size", [(8, 8), (18, 18)])
def test_walk_along_steps_straight_into_a_costly_corner(size):
    scene = scene_of(".... .... ..5. ....")
    walker = box_on(scene, (1, 1), size)
    assert walker.walk_along([(1, 1), (2, 2)])
    assert all(x == y for x, y in walker.route.corners)
    assert kinds(run(scene)) == ["arrived"]


def test_saving_at_any_step_of_a_detour_changes_nothing(tmp_path):
    def start():
        scene = scene_of(OPEN)
        for name, cell, goal in [
            ("a", (0, 5), (10, 5)),
            ("b", (10, 5), (0, 5)),
            ("c", (5, 0), (5, 9)),
        ]:
            walker = box_on(scene, cell, (14, 14), solid=True, name=name)
            assert walker.walk_to(goal, 90, avoid=[(5, 7)])
        box_on(scene, (5, 9), (16, 16), solid=True, name="guard")
        return scene

    def step(scene, frame):
        events = scene.update(40)
        if frame == 30:
            put(scene, (1, 5), "#")
        return kinds(events), [each.rect for each in scene.actors]

    steady, saved, seen = start(), start(), []
    for frame in range(110):
        seen += (expected := step(steady, frame))[0]
        assert step(saved, frame) == expected
        saved.save(tmp_path / "game.json")
        (saved := start()).restore(tmp_path / "game.json")
    assert sorted(seen) == ["arrived", "arrived", "blocked"]
