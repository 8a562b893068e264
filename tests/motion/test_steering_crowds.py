"""A crowd that is steered in one call does what its actors would do one by one."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, box_at, drawn, pick, scene_of, whole

FLOOR = "........ ........ ........ ########"
RIGHT = tw.Controls.held("right")


class Drifter:
    def step(self, actor, controls, ms):
        return actor.move(controls.x * ms / 20, ms / 30)


class Slow(tw.Platformer):
    def step(self, actor, controls, ms):
        return super().step(actor, controls, ms / 2)


class Contrary(tw.Actor):
    def steer(self, controls, ms):
        return super().steer(controls._replace(left=controls.right, right=controls.left), ms)


def mixed_scene(seed):
    rng = np.random.default_rng(seed)
    rows = " ".join("".join(rng.choice(list(".......##-H~/LT"), 12)) for _ in range(9))
    trigger = {f"on_{kind}": f"emit {kind}" for kind in ("enter", "exit", "use")}
    scene = tw.Scene(drawn(rows, {"T": trigger}), movement="platform")
    kinds = [tw.Platformer] * 3 + [tw.Walker] * 2 + [tw.Stepper, Drifter, Slow, lambda: None]
    actors = [
        scene.spawn(
            at=whole(rng, 10, 130),
            size=whole(rng, 4, 18),
            solid=bool(rng.random() < 0.3),
            controller=kind(),
            cls=Contrary if index == 1 else tw.Actor,
        )
        for index, kind in enumerate(kinds)
    ]
    actors[3].patrol([actors[3].center, (90, 40)], 30)
    lift = scene.spawn(at=(60, 120), size=(90, 4), solid="one_way")
    lift.patrol([lift.center, (70, 20)], 30)
    return scene, actors


def sides(contacts):
    normals = {contact.normal for contact in contacts}
    ways = [[(1, (-1, 0)), (-1, (1, 0))], [(1, (0, -1)), (-1, (0, 1))]]
    return [next((way for way, normal in axis if normal in normals), 0) for axis in ways]


def told(events, actors):
    return [(e.kind, e.name, e.actor in actors and actors.index(e.actor)) for e in events]


@pytest.mark.parametrize("seed", range(8))
def test_a_crowd_is_steered_as_its_actors_would_be(seed):
    (scene, alone), (twin, together) = mixed_scene(seed), mixed_scene(seed)
    crowd, rng = twin.crowd(together), np.random.default_rng(seed)
    held, heard = [tw.Controls()] * len(alone), []
    for frame in range(150):
        ms = pick(rng, [7, FRAME_MS, 33, 150])
        for index in np.flatnonzero(rng.random(len(held)) < 0.15):
            ways = [pick(rng, [0, 0, 0, 1, 1, 0.5]) for _ in range(4)]
            held[index] = tw.Controls(*ways, rng.random() < 0.5, rng.random() < 0.3)
        if frame == 100:
            alone[2].remove(), together[2].remove()
        met = [sides(each.steer(keys, ms)) for each, keys in zip(alone, held, strict=True)]
        assert crowd.steer(held, ms).tolist() == met
        heard += (events := told(scene.update(ms), alone))
        assert told(twin.update(ms), together) == events
        for one, other in zip(alone, together, strict=True):
            assert (one.rect, one.facing, one.route) == (other.rect, other.facing, other.route)
            assert isinstance(one.controller, Drifter) or one.controller == other.controller
    assert any(kind == "emit" for kind, *_ in heard)


def test_one_set_of_controls_serves_a_whole_crowd():
    scene = scene_of(FLOOR, movement="platform")
    crowd = scene.crowd(box_at(scene, x, 0) for x in (0, 30))
    for _ in range(100):
        stopped = crowd.steer(RIGHT, FRAME_MS)
    assert stopped.tolist() == [[1, 1]] * 2
    assert crowd.rects.tolist() == [[120, 40, 8, 8]] * 2
    assert scene.crowd([]).steer([], 16).shape == (0, 2)


@pytest.mark.parametrize("controls", [[RIGHT] * 3, [(1, 0)] * 2, tw.Controls(np.nan)])
def test_wrong_controls_move_nobody(controls):
    scene = scene_of(FLOOR, movement="platform")
    crowd = scene.crowd(box_at(scene, x, 0) for x in (0, 30))
    with pytest.raises(ValueError, match="control"):
        crowd.steer(controls, 50)
    assert crowd.rects[:, 1].tolist() == [0, 0]


def test_a_setting_that_is_no_number_is_refused_and_changes_nothing():
    actor = box_at(scene_of(FLOOR), 0, 0, controller=tw.Platformer(gravity=np.nan))
    with pytest.raises(ValueError, match="finite"):
        actor.steer(RIGHT, 50)
    assert actor.rect.topleft == (0, 0)
    assert actor.controller.vx == 0


def test_settings_and_speeds_may_be_changed_between_steps():
    @dataclasses.dataclass
    class Quick(tw.Platformer):
        speed: float = 200

    scene = scene_of(FLOOR)
    actor = box_at(scene, 0, 40, controller=Quick(acceleration=np.inf))
    crowd = scene.crowd([actor])
    crowd.steer(RIGHT, 10)
    assert actor.controller.vx == 200
    actor.controller.speed, actor.controller.vy = 50, -200
    crowd.steer(RIGHT, 10)
    assert actor.controller.vx == 50
    assert not actor.on_ground


@pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy, dataclasses.replace, lambda c: pickle.loads(pickle.dumps(c))],
)
def test_a_copy_of_a_controller_is_its_own(clone):
    twin = clone(first := tw.Platformer(speed=30, vx=5))
    assert twin == first
    actor = box_at(scene_of(FLOOR), 0, 40, controller=twin)
    actor.steer(RIGHT, 100)
    assert (first.vx, twin.vx) == (5, 30)
