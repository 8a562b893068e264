"""Moving platforms, their riders and moving triggers, at any frame rate."""

import itertools
import math
import random

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import scene_of
from tests.scene.tiled import line, thing, write_tmj

RATES = 30, 60, 144
SEEDS = [*range(12), *(pytest.param(n, marks=pytest.mark.slow) for n in range(12, 36))]
IDLE = tw.Controls()


def sky(walls=""):
    return scene_of(walls or " ".join(["." * 40] * 40), movement="platform")


def box(scene, x, y, width, height, solid=False):
    return scene.spawn(None, (x + width // 2, y + height), (width, height), solid=solid)


def platform(scene, rect, moves, speed, solid=True, **options):
    made = box(scene, *rect, solid=solid)
    made.ghost, (x, y) = True, made.center
    made.patrol([(x + dx, y + dy) for dx, dy in [(0, 0), *moves]], speed, **options)
    return made


def run(scene, seconds, rate=60, steering=()):
    events = []
    for _ in range(round(seconds * rate)):
        for actor, controls in steering:
            actor.steer(controls, 1000 / rate)
        events += scene.update(1000 / rate)
    return events


def random_moves(dice, reach=90):
    return [
        (dice.randint(-reach, reach), dice.randint(-reach, reach))
        for _ in range(dice.randint(1, 4))
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_stacks_keep_their_places_on_a_train_of_platforms(seed):
    """The platforms go the same way out of step, so each pixel is offered several times."""
    dice, scene = random.Random(seed), sky()
    moves, speed = random_moves(dice), dice.uniform(20, 500)
    options = {"repeat": dice.choice(["back", "loop"]), "wait_ms": dice.choice([0, 130])}
    train = [
        platform(scene, (x, 300, 32, 8), moves, speed, dice.choice([True, "one_way"]), **options)
        for x in (250, 282, 314)
    ]
    riders, x = [], 245
    while x < 335:
        width, top = dice.randint(7, 20), 300
        for height in dice.choices(range(4, 17), k=dice.randint(1, 3)):
            riders.append(box(scene, x, top := top - height, width, height, solid=True))
        riders[-1].solid = dice.random() < 0.5
        x += width + dice.choice([0, 0, 3])
    dice.shuffle(riders)
    places = [np.subtract(each.rect.topleft, train[0].rect.topleft).tolist() for each in riders]
    falling = [(each, IDLE) for each in riders if dice.random() < 0.5]
    for _ in range(40):
        assert run(scene, 1 / 12, dice.choice([12, 36, 144]), falling) == []
        assert [
            np.subtract(each.rect.topleft, train[0].rect.topleft).tolist() for each in riders
        ] == places


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_ends_inside_anything_unless_crushed_against_it(seed):
    dice = random.Random(seed)
    walls = " ".join("".join(dice.choices(".#", [12, 1], k=14)) for _ in range(11)) + " " + "#" * 14
    scene, solids, bodies = sky(walls), [], []
    for _ in range(3):
        rect = (
            dice.randrange(30, 160),
            dice.randrange(30, 150),
            dice.randint(8, 40),
            dice.randint(4, 20),
        )
        kind = dice.choice([True, True, "one_way"])
        made = platform(scene, rect, random_moves(dice, 60), dice.uniform(20, 400), kind)
        solids += [made] * (kind is True)
    for _ in range(14):
        body = box(
            scene,
            dice.randrange(200),
            dice.randrange(160),
            dice.randint(5, 16),
            dice.randint(5, 16),
            dice.random() < 0.6,
        )
        if body.fits(*body.rect.topleft) and not body.overlapping():
            bodies.append(body)
        else:
            body.remove()
    for _ in range(90):
        keys = [
            (each, tw.Controls.held(*dice.sample(["left", "right", "jump", "up"], 2)))
            for each in bodies
        ]
        for event in run(scene, 1 / 30, 30, keys):
            if event.kind == "crushed":
                bodies.remove(event.actor)
                event.actor.remove()
        for body in bodies:
            inside = [
                each
                for each in body.overlapping()
                if each in solids or (each in bodies and each.solid and body.solid)
            ]
            assert (
                inside,
                scene.colliders(body.rect, "solid")
                if not body.solid and not body.overlapping()
                else [],
            ) == ([], [])


@pytest.mark.parametrize("seed", SEEDS)
def test_one_platform_in_the_open_crushes_nobody(seed):
    dice, scene = random.Random(seed), sky()
    mover = platform(
        scene, (300, 300, 40, 30), random_moves(dice, 60), dice.uniform(50, 900), repeat="loop"
    )
    places = dice.sample(list(itertools.product(range(240, 400, 13), repeat=2)), 70)
    bodies = [
        box(scene, x, y, dice.randint(9, 13), 13, dice.random() < 0.7)
        for x, y in places
        if not mover.rect.colliderect((x, y, 13, 13))
    ]
    for _ in range(45):
        assert run(scene, 1 / 30, 30) == []
        assert mover.overlapping() == []
        assert not any(other.solid for each in bodies if each.solid for other in each.overlapping())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["platform", "walker"])
def test_a_route_keeps_its_timetable(seed, kind):
    dice = random.Random(seed)
    moves, speed = random_moves(dice, dice.choice([4, 90])), dice.uniform(15, 600)
    waits = dice.choices([0, 0, 45, 310], k=len(moves) + 1)
    repeat, corners = dice.choice(["back", "loop"]), [(0, 0), *moves]
    order = (
        [*range(len(corners)), *range(len(corners) - 2, 0, -1)]
        if repeat == "back"
        else range(len(corners))
    )
    left, legs = 6.0, itertools.pairwise(itertools.cycle(order))
    while True:  # Where it should be after six seconds.
        start, end = next(legs)
        length = math.dist(corners[start], corners[end])
        gone = max(left - waits[start] / 1000, 0) * speed
        if gone < length or left < waits[start] / 1000:
            break
        left -= waits[start] / 1000 + length / speed
    expected = 300 + np.add(
        corners[start], np.subtract(corners[end], corners[start]) * gone / (length or 1)
    )
    for rate in (*RATES, 0.5):
        mover = platform(
            scene := sky(),
            (300, 300, 8, 8),
            moves,
            speed,
            kind == "platform",
            repeat=repeat,
            wait_ms=waits,
        )
        run(scene, 6, rate)
        assert mover.rect.topleft == pytest.approx(tuple(expected), abs=2), rate


def test_a_platform_pauses_and_waits_where_the_map_says(tmp_path):
    lift = thing(1, "lift", 0, 0, platform=True, patrol="rail", speed=100, wait_ms="0, 500")
    scene = tw.Scene(
        tw.load(write_tmj(tmp_path / "m.tmj", "." * 12, lift, line(2, "rail", [(8, 8), (108, 8)])))
    )
    lift, seen = scene.actor("lift"), []
    for quarter in range(9):
        if quarter == 2:
            lift.pause(250)
        run(scene, 0.25, 144)
        seen.append(lift.rect.x)
    assert seen == [25, 50, 50, 75, 100, 100, 100, 75, 50]


def test_waits_that_do_not_match_the_points_are_a_mistake(tmp_path):
    things = (
        thing(1, "bat", 0, 0, patrol="rail", wait_ms="1 2 3"),
        line(2, "rail", [(8, 8), (40, 8)]),
    )
    with pytest.raises(tw.MapError, match="wait_ms has 3 times, and the patrol has 2 points"):
        tw.Scene(tw.load(write_tmj(tmp_path / "m.tmj", "....", *things)))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("solid", [True, "one_way"])
def test_a_jump_on_a_rising_lift_lands_on_it(rate, solid):
    scene = sky()
    lift, hero, gaps = (
        platform(scene, (32, 560, 48, 8), [(0, -500)], 70, solid),
        box(scene, 50, 546, 10, 14),
        [],
    )
    for _ in range(rate):
        run(scene, 1 / rate, rate, [(hero, tw.Controls.held("jump"))])
        gaps.append(lift.rect.top - hero.rect.bottom)
    assert (max(gaps) > 20, min(gaps), gaps[-1]) == (True, 0, 0)


def jump_from_a_train(rate=60, keys=(), crate=False, walls="", **settings):
    """How far the hero has gone when he is down again, and how far the platform has."""
    scene = sky(walls)
    train = platform(scene, (100, 300, 200, 8), [(300, 0)], 90)
    if crate:
        box(scene, 185, 290, 40, 10, solid=True)
    hero = box(scene, 200, 286 - 10 * crate, 10, 14)
    hero.controller, floor = tw.Platformer(**settings), hero.rect.bottom
    scene.update(1)
    while hero.rect.bottom < floor or scene.time_ms == 1:
        run(scene, 1 / rate, rate, [(hero, tw.Controls.held("jump", *keys))])
    return hero.rect.x - 200, train.rect.x - 100


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("crate", [False, True])
def test_a_jump_on_a_platform_that_goes_sideways_lands_where_it_began(rate, crate):
    hero, train = jump_from_a_train(rate, crate=crate)
    assert (train > 55, hero) == (True, pytest.approx(train, abs=1 + 90 / rate))


def test_that_speed_can_be_turned_off_steered_away_or_lost_at_a_wall():
    assert jump_from_a_train(platform_momentum=0)[0] <= 2
    against = [jump_from_a_train(keys=["left"], platform_momentum=each)[0] for each in (0, 1)]
    assert against[1] == pytest.approx(against[0], abs=5)
    walls = " ".join(["." * 14 + "#" + "." * 25] * 17 + ["." * 40] * 23)
    assert jump_from_a_train(walls=walls)[0] == pytest.approx(14, abs=2)


def test_a_body_caught_by_only_its_corner_slips_free():
    scene = sky(".... .... #...")
    hero, press = (
        box(scene, 15, 22, 10, 10),
        platform(scene, (0, 0, 40, 8), [(0, 28)], 60, repeat="once"),
    )
    assert [each.kind for each in run(scene, 1)] == ["arrived"]
    assert (hero.rect.topleft, press.overlapping()) == ((16, 36), [])


def hazard_scene(folder, rect, moves, speed, **keywords):
    x, y = rect[0] + rect[2] / 2, rect[1] + rect[3] / 2
    dart = thing(1, "dart", *rect, patrol="rail", speed=speed, on_touch="add hits", **keywords)
    rail = line(2, "rail", [(x + dx, y + dy) for dx, dy in [(0, 0), *moves]])
    return tw.Scene(
        tw.load(write_tmj(folder / "m.tmj", " ".join(["." * 40] * 40), dart, rail)), movement="walk"
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hazard_hits_a_still_hero_as_often_at_any_frame_rate(tmp_path, seed):
    dice = random.Random(seed)
    reach, speed = (
        np.array([dice.randint(150, 250), dice.randint(-200, 200)]),
        dice.randint(300, 1500),
    )
    along = dice.choice(
        [dice.uniform(0.4, 0.6), 1]
    )  # At the far end, it turns round inside the hero.
    x, y = (300 + reach * along).round().astype(int).tolist()
    seconds = 5.25 * np.hypot(*reach) / speed
    for rate in RATES:
        scene = hazard_scene(tmp_path, (300, 300, 4, 4), [reach.tolist()], speed)
        box(scene, x - 3, y - 3, 10, 10)
        run(scene, seconds, rate)
        assert scene.flags["hits"] == (3 if along == 1 else 5), rate


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("late_ms", "hits"), [(0, 1), (70, 0)])
def test_two_that_cross_meet_only_if_they_are_there_together(tmp_path, rate, late_ms, hits):
    scene = hazard_scene(tmp_path, (50, 300, 4, 4), [(500, 0)], 1000)
    scene.actor("dart").pause(late_ms)
    hero = box(scene, 300, 100, 6, 6)
    for _ in range(round(0.4 * rate)):
        hero.move(0, 800 / rate)
        scene.update(1000 / rate)
    assert scene.flags["hits"] == hits


@pytest.mark.parametrize("how", ["platform", "solid hero", "moved by the game", "placed"])
def test_other_ways_for_a_hazard_to_reach_a_hero(tmp_path, how):
    keywords = {"platform": True, "solid": True} if how == "platform" else {}
    scene = hazard_scene(tmp_path, (0, 0, 8, 8), [(200, 0)], 300, **keywords)
    box(scene, 50, 0, 8, 8, solid=how == "solid hero")
    if how in ("moved by the game", "placed"):
        scene.actor("dart").stop()
        (scene.actor("dart").place if how == "placed" else scene.actor("dart").move)(100, 0)
    run(scene, 0.5, 30)
    assert scene.flags["hits"] == (how != "placed")
