"""Platformers that find their own way: walks, jumps, falls, ladders and chases."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

import tilewright as tw
from tests.motion.levels import Level, outcome
from tests.motion.maps import FRAME_MS, drawn, tile

PIT = "............ ............ ............ ............ ####..######"
TOWER = """
    ..........
    ..........
    ###H..---.
    ...H......
    ...H....##
    ...H......
    ...H..--..
    ...H......
    ##########
"""


def scene_of(text, legend=None):
    return tw.Scene(drawn(text, legend), movement="platform")


def jumper(scene, cell, size=(10, 14), kind=tw.Platformer, **settings):
    at = cell[0] * 16 + 8, cell[1] * 16 + 16
    return scene.spawn(at=at, size=size, controller=kind(**{"jump_height": 40} | settings))


def run(scene, frames, ms=FRAME_MS):
    return [event for _ in range(frames) for event in scene.update(ms)]


def into_the_air(scene, actor, frames=6):
    assert any(scene.update(FRAME_MS) or not actor.on_ground for _ in range(600))
    assert run(scene, frames) == []
    assert not actor.on_ground


@pytest.mark.parametrize("fps", [30, 144])
@pytest.mark.parametrize("seed", [*range(16), 149])  # That has a ramp under a platform's end.
def test_each_path_that_is_found_can_be_followed(seed, fps):
    level, goals = Level(seed), {}
    for cell in level.goals():
        actor = level.spawn(dataclasses.replace(level.controller))
        actor.place(*level.start)
        assert actor.walk_to(cell)
        goals[actor] = cell
    for _ in range(120 * fps):
        for event in level.scene.update(1000 / fps):
            actor, (x, y) = event.actor, goals.pop(event.actor)
            assert event.kind == "arrived"
            assert actor.rect.overlap(tw.Rect(x * 16, y * 16, 16, 16))
            assert actor.on_ground or actor.controller.climbing
        if not goals:
            return
    pytest.fail(f"{len(goals)} never arrived")


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_every_floor_that_a_weaker_player_blunders_onto(seed):
    level = Level(seed)
    assert level.stood_in_by_weaker_players() <= set(level.goals())


@pytest.mark.parametrize("seed", range(4))
def test_a_path_does_not_depend_on_earlier_searches(seed):
    goals = (searched := Level(seed)).goals()
    for cell in goals[::7]:
        fresh = Level(seed)
        assert fresh.scene.path(fresh.actor, cell) == searched.scene.path(searched.actor, cell)


def test_it_crosses_a_pit_and_climbs_a_step_but_never_flies():
    scene = scene_of(
        ".............. ...........### " + ".............. " * 5 + "..........#### ####..########"
    )
    enemy = jumper(scene, (1, 7))
    for beyond_reach in [(12, 0), (7, 4), (4, 7), (1, 8), (99, 7)]:
        assert scene.path(enemy, beyond_reach) is None
        assert not enemy.walk_to(beyond_reach)
    path = scene.path(enemy, (12, 6))
    assert (path[0], path[-1]) == ((1, 7), (12, 6))
    assert enemy.walk_to((12, 6))
    assert outcome(scene, enemy) == "arrived"
    assert (enemy.rect.midbottom, enemy.route) == ((200, 112), None)


@pytest.mark.parametrize(
    ("text", "able", "unable"),
    [
        ("..... ..... ..... ....# ....# ....# #####", {"jump_height": 50}, {"jump_height": 40}),
        ("........... " * 4 + "###......##", {"speed": 160}, {"speed": 110}),
        ("........... " * 4 + "###......##", {"gravity": 400}, {"gravity": 900}),
        ("..#.. ..#.. ..... #####", {"size": (10, 16)}, {"size": (10, 17)}),
        ("..... ..H## ..H## ..H## ..H## ..H## #####", {"climb_speed": 9}, {"climb_speed": 0}),
    ],
)
def test_a_path_is_for_that_very_actor(text, able, unable):
    scene, rows = scene_of(text), text.split()
    goal = len(rows[0]) - 1, [row[-1] for row in rows].index("#") - 1
    one, other = (jumper(scene, (0, len(rows) - 2), **each) for each in (able, unable))
    assert (one.walk_to(goal), other.walk_to(goal)) == (True, False)
    assert outcome(scene, one) == "arrived"


@pytest.mark.parametrize(
    ("text", "start", "goal", "settings"),
    [
        ("... ... --- ... --- ... ###", (1, 5), (1, 1), {}),
        ("... ... --- ... --- ... ###", (1, 1), (1, 5), {}),
        (".... #H## .H.. .H.. .H.. .H.. ####", (3, 0), (3, 5), {}),
        (".... #H## .H.. .H.. .H.. .H.. ####", (3, 5), (1, 2), {}),
        ("........ ...H#### ...H.... ...H.... ...H.... ........ ##......", (0, 5), (7, 0), {}),
        ("......... .H..H..H# .H..H..H. .H..H..H. .H....... ##.......", (0, 4), (8, 0), {}),
        ("....... ..../## .../### ../#### #######", (0, 3), (6, 0), {"jump_height": 0}),
        ("..... ..... .###. ..... .###. .....", (2, 3), (2, 1), {}),
        ("..... ..... .###. ..... ..... ##### .....", (2, 1), (2, 4), {}),
        ("... #.# #.# ... ###", (0, 0), (2, 3), {"size": (16, 16)}),
        ("." * 16 + " " + "." * 16 + (" #" + "~" * 14 + "#") * 6, (0, 1), (15, 1), {}),
        ("............. " * 3 + "#######....##", (6, 2), (12, 2), {"acceleration": 120}),
        ("####### ....... ....... ##..###", (0, 2), (6, 2), {"jump_height": 90}),
        ("...... #..... " + "...... " * 30 + "....#.", (0, 0), (4, 31), {}),
    ],
    ids=[
        "up through platforms", "down through platforms", "down a ladder", "onto a ladder",
        "a hanging ladder", "ladder to ladder", "a slope", "round an overhang", "under a ledge",
        "a snug hole", "bottomless water", "a run-up", "a low ceiling", "a long fall onto a post",
    ],
)  # fmt: skip
def test_ways_of_getting_there(text, start, goal, settings):
    scene = scene_of(text)
    enemy = jumper(scene, start, **settings)
    assert enemy.walk_to(goal)
    assert outcome(scene, enemy) == "arrived"
    assert enemy.cell == goal


def test_it_takes_the_same_way_at_any_frame_rate_and_is_drawn_evenly():
    def places(fps):
        scene = scene_of(PIT)
        (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
        for _ in range(fps):
            scene.update(1000 / fps)
            entity = enemy._entity
            yield enemy.rect.topleft, enemy.rect.x + entity.state.rest_x + entity.lag[0]

    slow, quick = list(places(30)), list(places(144))
    assert [box for box, _ in slow[4::5]] == [box for box, _ in quick[23::24]]
    assert np.diff([x for _, x in quick[20:45]]) == pytest.approx(110 / 144)


def test_it_runs_into_a_jump_without_a_halt():
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    run(scene, 10)
    while enemy.rect.x < 150:
        scene.update(FRAME_MS)
        assert enemy.controller.vx == 110


def test_speed_slows_its_walk_but_not_its_jumps():
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3), speed=20)
    run(scene, 60)
    assert enemy.rect.x == pytest.approx(23, abs=1)
    assert outcome(scene, enemy) == "arrived"


@pytest.mark.parametrize("solid", [False, True])
def test_a_plain_actor_in_a_side_view_jumps(solid):
    scene = scene_of(PIT)
    enemy = scene.spawn(at=(8, 64), size=(10, 14), solid=solid)
    path = scene.path(enemy, (11, 3))
    assert (4, 3) not in path or (5, 3) not in path
    assert scene.path(enemy, (5, 0)) is None
    assert enemy.steered_by is None  # A question changes nothing.
    assert enemy.walk_to((11, 3))
    assert isinstance(enemy.steered_by, tw.Platformer)
    assert scene.path(enemy, (11, 3)) == path
    assert outcome(scene, enemy) == "arrived"


def test_a_slanted_grid_is_refused():
    scene = tw.Scene(drawn(PIT, grid=tw.IsometricGrid(32, 16)), movement="platform")
    with pytest.raises(ValueError, match="only on a square grid"):
        jumper(scene, (3, 1)).walk_to((11, 3))


@pytest.mark.parametrize("wild", [{"speed": 1e5}, {"fall_speed": 1}, {"jump_height": 1e5}])
def test_wild_settings_still_find_the_floors_nearby(wild):
    scene = scene_of(TOWER)
    assert scene.path(jumper(scene, (9, 7), **wild), (6, 5))


def test_a_change_of_groups_opens_a_door():
    scene = scene_of("######## ........ ########")
    door = scene.spawn(at=(72, 32), size=(16, 16), solid=True)
    door.groups, hero, enemy = "doors", jumper(scene, (7, 1)), jumper(scene, (0, 1))
    enemy.chase(hero)
    assert [event.kind for event in run(scene, 60)] == ["blocked"]
    enemy.passes = "doors"
    run(scene, 120)
    assert hero.overlapping() == [enemy]


def test_walkers_ghosts_lifts_and_patrols_fly():
    scene = scene_of(PIT)
    bat, moth = (scene.spawn(at=(8, 60), size=(8, 8), controller=c) for c in (None, tw.Walker()))
    bat.ghost, lift = True, scene.spawn(at=(184, 60), size=(8, 8), solid="one_way")
    assert lift.walk_to((11, 0))
    guard = jumper(scene, (0, 3))
    guard.patrol([guard.center, (8, 8)], 60, "once")
    assert bat.walk_to((5, 0))
    assert moth.walk_to((5, 0))
    run(scene, 200)
    assert [bat.cell, moth.cell, guard.cell] == [(5, 0), (5, 0), (0, 0)]


def test_it_sets_off_from_the_air_and_may_be_sent_again_in_every_frame():
    scene = scene_of(PIT)
    enemy, kinds = jumper(scene, (1, 0)), []
    while not kinds:
        assert enemy.walk_to((11, 3))
        enemy.steer(tw.Controls(), FRAME_MS)
        kinds += [event.kind for event in scene.update(FRAME_MS)]
    assert (kinds, enemy.cell) == (["arrived"], (11, 3))


@pytest.mark.parametrize("end", [tw.Actor.stop, lambda actor: actor.walk_to((5, 0))])
def test_one_that_is_stopped_in_a_jump_lands(end):
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    into_the_air(scene, enemy)
    end(enemy)
    assert enemy.route is None
    assert run(scene, 120) == []
    assert (enemy.on_ground, enemy.cell[0] in (5, 6, 7)) == (True, True)


def test_a_key_or_another_controller_ends_its_path():
    scene = scene_of(PIT)
    one, other = jumper(scene, (0, 3)), jumper(scene, (0, 3))
    one.walk_to((11, 3)), other.walk_to((11, 3))
    one.steer(tw.Controls.held("left"), 1)
    other.controller = tw.Walker()
    assert (one.route, other.route, run(scene, 200)) == (None, None, [])


def test_a_pause_waits_until_it_has_landed():
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    into_the_air(scene, enemy)
    enemy.pause(2000)
    assert run(scene, 120) == []
    assert (enemy.on_ground, enemy.controller.vx) == (True, 0)
    assert outcome(scene, enemy) == "arrived"


@pytest.mark.parametrize("seed", range(6))
def test_it_recovers_from_knocks(seed):
    scene, rng = scene_of(TOWER), np.random.default_rng(seed)
    (enemy := jumper(scene, (9, 7))).walk_to((0, 1))
    for _ in range(3):
        run(scene, rng.integers(5, 30))
        enemy.controller.launch(rng.uniform(-200, 200), -rng.uniform(0, 200))
    run(scene, 20)
    enemy.place(145, 114)
    assert outcome(scene, enemy) == "arrived"
    assert enemy.cell == (0, 1)


def test_knocked_over_a_pit_it_steers_for_the_side_or_else_falls():
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    enemy.place(75, 10)
    assert outcome(scene, enemy) == "arrived"
    enemy.walk_to((0, 3))
    enemy.place(75, 62)
    assert {event.kind for event in run(scene, 60)} == {"blocked", "fell"}


def test_it_follows_edits():
    scene = scene_of(PIT)
    main, wall = scene.tilemap.tile_layer("main"), tile(scene.tilemap, "#")
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    into_the_air(scene, enemy, 2)
    main[6, 4], main[9, 3] = None, wall  # Where it would have landed.
    assert outcome(scene, enemy) == "arrived"
    assert enemy.walk_to((0, 3))
    for y in range(4):
        main[2, y] = wall
    assert outcome(scene, enemy) == "blocked"
    assert (enemy.route, enemy.on_ground) == (None, True)
    main[2, 3] = None
    assert enemy.walk_to((0, 3))


def test_it_follows_a_change_to_its_controller():
    scene = scene_of(PIT)
    slow, lame = jumper(scene, (0, 3)), jumper(scene, (0, 3))
    slow.walk_to((11, 3)), lame.walk_to((11, 3))
    slow.controller.speed, lame.controller.jump_height = 70, 0
    assert {e.actor: e.kind for e in run(scene, 400)} == {slow: "arrived", lame: "blocked"}


def test_crates_are_steps_and_doors_are_walls():
    scene = scene_of("...... ...... .....# .....# .....# ######")
    enemy = jumper(scene, (0, 4))
    assert not enemy.walk_to((5, 1))
    scene.spawn(at=(56, 80), size=(16, 16), solid=True)
    assert enemy.walk_to((5, 1))
    door = scene.spawn(at=(24, 80), size=(4, 80), solid=True, groups="door")
    assert outcome(scene, enemy) == "blocked"
    enemy.passes = "door"
    assert enemy.walk_to((5, 1))
    door.remove()
    assert outcome(scene, enemy) == "arrived"


@pytest.mark.parametrize(("roof", "kind"), [(".", "arrived"), ("#", "blocked")])
def test_it_jumps_over_a_guard_or_reports_him(roof, kind):
    scene = scene_of(f"{'.' * 9} {'.' * 9} {roof * 9} {'.' * 9} {'#' * 9}")
    enemy, guard = jumper(scene, (0, 3)), jumper(scene, (4, 3))
    guard.solid = True
    assert enemy.walk_to((8, 3))
    [event] = run(scene, 600)
    assert (event.kind, event.spot.body) == (kind, guard if kind == "blocked" else None)


def test_it_arrives_at_a_solid_actor_by_touching_it():
    scene = scene_of(PIT)
    enemy, chest = jumper(scene, (0, 3)), scene.spawn(at=(168, 64), size=(16, 16), solid=True)
    assert enemy.walk_to(chest)
    assert outcome(scene, enemy) == "arrived"
    assert enemy.rect.right == chest.rect.left


def test_it_gets_off_a_moving_platform():
    scene = scene_of(PIT)
    lift = scene.spawn(at=(80, 44), size=(24, 4), solid="one_way")
    lift.patrol([lift.center, (70, 30)], 15)
    enemy = scene.spawn(at=(80, 40), size=(10, 14), controller=tw.Platformer())
    assert enemy.walk_to((11, 3))
    assert outcome(scene, enemy) == "arrived"


@pytest.mark.parametrize("how", ["cost", "avoid"])
def test_it_jumps_over_what_it_should_keep_off(how):
    spikes = {"x": {"on_enter": "emit ouch"} | ({"cost": 50} if how == "cost" else {})}
    scene = scene_of("......... ......... ......... ....x.... #########", spikes)
    enemy = jumper(scene, (0, 3))
    assert enemy.walk_to((8, 3), avoid=[(4, 3)] if how == "avoid" else ())
    assert [event.kind for event in run(scene, 200)] == ["arrived"]
    assert enemy.walk_to((4, 3))
    assert [event.kind for event in run(scene, 200)] == ["enter", "emit", "arrived"]


def test_a_spring_that_always_throws_it_back_ends_in_blocked():
    scene = scene_of("####### ....... ...s... #######", {"s": {"on_touch": "launch -200 -150"}})
    (enemy := jumper(scene, (0, 2), jump_height=0)).walk_to((6, 2))
    assert outcome(scene, enemy) == "blocked"


def test_a_subclass_takes_its_own_steps():
    class Counting(tw.Platformer):
        steps = 0

        def step(self, actor, controls, ms):
            self.steps += 1
            return super().step(actor, controls, ms)

    scene = scene_of(TOWER)
    own, plain = jumper(scene, (9, 7), kind=Counting), jumper(scene, (9, 7))
    own.walk_to((0, 1)), plain.walk_to((0, 1))
    while own.route:
        scene.update(33)
        assert own.rect == plain.rect
    assert own.controller.steps > 100


def test_its_route_lists_the_footholds_ahead():
    scene = scene_of(PIT)
    (enemy := jumper(scene, (0, 3))).walk_to((11, 3))
    run(scene, 70)
    corners = enemy.route.corners[enemy.route.index :]
    assert corners[0][0] >= enemy.rect.x - 8
    assert corners[-1] == (179, 50)


# Chasing.


def test_chasers_catch_a_hero_wherever_he_goes():
    scene = scene_of(TOWER)
    hero = jumper(scene, (0, 7))
    chasers = [jumper(scene, (x, 7), speed=50 + 9 * x) for x in (5, 7, 9)]
    chasers.append(jumper(scene, (6, 7), size=(14, 15)))
    for each in chasers:
        each.chase(hero)
    for cell in [(0, 1), (9, 3), (3, 4), (7, 1), (9, 7)]:
        assert hero.walk_to(cell)
        assert [(event.kind, event.actor) for event in run(scene, 600)] == [("arrived", hero)]
        assert set(hero.overlapping()) == set(chasers)


def test_a_chaser_waits_while_its_target_is_out_of_reach_and_ends_when_it_is_gone():
    scene = scene_of("...... .....# ...... ...... ...... ...... ######")
    hero, enemy = jumper(scene, (5, 0)), jumper(scene, (0, 5))
    enemy.chase(hero)
    for _ in range(2):
        assert [event.kind for event in run(scene, 200)] == ["blocked"]
        scene.teleport(hero, (61, 96))
        assert run(scene, 200) == []
        assert enemy.rect == hero.rect
        scene.teleport(hero, (88, 16))
    hero.remove()
    assert [event.kind for event in run(scene, 5)] == ["blocked"]
    assert enemy.route is None


def test_only_an_actor_is_chased():
    scene = scene_of(PIT)
    hero, bat = jumper(scene, (0, 3)), scene.spawn(size=(8, 8), controller=tw.Walker())
    with pytest.raises(TypeError, match="another actor"):
        hero.chase((1, 1))
    for chaser, target in (hero, bat), (bat, hero):
        with pytest.raises(ValueError, match="speed"):
            chaser.chase(target, speed=-1)


# Larger spaces.


def test_it_crosses_rooms_that_have_not_loaded():
    rooms = [tw.Room(f"r{n}", lambda: drawn(PIT), (192 * n, 0), (192, 80)) for n in range(6)]
    scene = tw.Scene(tw.World(rooms), movement="platform")
    enemy = jumper(scene, (0, 3))
    assert not rooms[4].is_loaded
    assert enemy.walk_to((70, 3))
    assert outcome(scene, enemy) == "arrived"
    assert (enemy.room, enemy.cell) == (rooms[5], (10, 3))


def test_it_crosses_the_seam_of_a_map_that_wraps():
    tilemap = drawn("....#.... ....#.... ....#.... ....#.... .#######.")
    tilemap.wrap = "across"
    scene = tw.Scene(tilemap, movement="platform")
    enemy = jumper(scene, (3, 3))
    for goal in [(5, 3), (3, 3)]:
        assert enemy.walk_to(goal)
        assert outcome(scene, enemy) == "arrived"
        assert enemy.cell == goal


def test_a_search_of_an_endless_map_is_bounded():
    land = drawn(".", infinite=True)
    main, wall = land.tile_layer("main"), land.tilesets.cell(tile(land, "#"))

    def fill(area):
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        with main.edit(area) as cells:
            cells[:] = wall * (((y > 4 + x // 9 % 2) & (x % 13 < 11)) | ((y == -9) & (x == 0)))

    land.generate(fill)
    scene = tw.Scene(land, movement="platform")
    enemy = jumper(scene, (0, 4))
    assert not enemy.walk_to((0, -10))
    assert not enemy.walk_to((1_300_000, 4))
    assert enemy.walk_to((-156, 4))
    assert outcome(scene, enemy) == "arrived"


# Saves.


def chase_in_the_tower():
    scene = scene_of(TOWER)
    hero, enemy = jumper(scene, (0, 7)), jumper(scene, (9, 7), speed=80)
    hero.name, enemy.name = "hero", "enemy"
    hero.walk_to((9, 3), avoid=[(6, 5)])
    enemy.chase(hero, speed=70)
    return scene


@pytest.mark.parametrize("call", ["chase", "walk_to"])
def test_an_order_just_after_a_restore_does_what_it_would_have(tmp_path, call):
    scene, runs = chase_in_the_tower(), []
    into_the_air(scene, scene.actor("enemy"))
    scene.save(tmp_path / "game.json")
    for _ in range(2):
        getattr(scene.actor("enemy"), call)(scene.actor("hero"), 70)
        runs.append(list(moments(scene, 40)))
        scene.restore(tmp_path / "game.json")
    assert runs[0] == runs[1]


def moments(scene, count):
    for _ in range(count):
        kinds = [event.kind for event in scene.update(23)]
        yield kinds, [(each.rect, each.controller.vx, each.controller.vy) for each in scene.actors]


def test_a_save_at_any_moment_goes_on_as_the_game_would_have(tmp_path):
    whole, scene = list(moments(chase_in_the_tower(), 260)), chase_in_the_tower()
    assert any(vy for _, actors in whole for *_, vy in actors)
    for done in range(0, 200, 9):
        scene.save(tmp_path / "game.json")
        scene = scene_of(TOWER)
        scene.restore(tmp_path / "game.json")
        assert list(moments(scene, 9)) == whole[done : done + 9]
    scene.restore(tmp_path / "game.json")
    assert list(moments(scene, 62)) == whole[198:]


@pytest.mark.parametrize("wrong", [{"owed_ms": 1e12}, {"state": 300}, {"anchor.x": 0.5}])
def test_a_damaged_jump_is_refused(tmp_path, wrong):
    (scene := chase_in_the_tower()).save(path := tmp_path / "game.json")
    save = json.loads(path.read_text(encoding="utf-8"))
    for actor in itertools.islice(save["actors"].values(), 1):
        actor["fields"]["route"]["jumps"]["progress"] |= wrong
    path.write_text(json.dumps(save), encoding="utf-8")
    with pytest.raises(tw.MapError, match="out of range"):
        scene.restore(path)


def test_a_fall_that_never_ends_is_not_followed_for_ever():
    scene = scene_of("....... ....... ##...##")
    scene.tilemap.wrap = "both"
    enemy = jumper(scene, (0, 1), gravity=-4e9)
    enemy.place(50, 0)
    assert not enemy.walk_to((6, 1))
