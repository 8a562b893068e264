import subprocess
import sys

import numpy as np
import pygame
import pytest

from tests.terrain.oracle import first_met, hills, surface_of
from tilewright import LimitError, MapError
from tilewright.kernel.terrain import FINISH, LightMap, Vista, bake_sunlight, draw_vista
from tilewright.terrain import PALETTES, Camera, HeightField, Kind, Landscape, TerrainView
from tilewright.terrain.lighting import SUN
from tilewright.terrain.mesh import ground_mesh
from tilewright.terrain.models import model_of, normals_of

SAMPLES = [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)]
CAMERAS = [
    Camera.orbiting((4, 1, 3), 14, 31, -35),
    Camera((4.3, 3.2, 3.1), 200, -40, 100),  # Among the hills, so some pass behind the eye.
    Camera((4.01, 12, 3.02), 0, -90, 40),
    Camera((-3, -5, -2), 50, 30),
]


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_kernel_draws_what_rays_would_see(camera):
    random, size = np.random.default_rng(0), (39, 22)
    triangles = ground_mesh(hills(1).altitudes, PALETTES["dusk"]).triangles
    finishes = np.zeros(len(triangles), FINISH)
    finishes["ambient"], finishes["direct"] = random.uniform(0, 127, (2, len(triangles), 3))
    finishes["shade"], finishes["shadowed"] = 1, 1
    light = LightMap(np.full((2, 2), 51, np.uint8), 1)
    sky, marks = np.full((size[1], 4), 9, np.float32), np.empty(0, np.uint8)
    canvas = np.zeros((size[1], size[0] + 3), np.uint32)
    vista = Vista(
        triangles, finishes, light, marks, camera.position, camera.lens(size), sky, (0, 0)
    )
    draw_vista(vista, canvas[:, : size[0]])
    assert not canvas[:, size[0] :].any()

    colours = np.vstack([finishes["ambient"] + finishes["direct"] / 5, [9, 9, 9]])
    rows, columns = np.indices(size[::-1])
    expected = 0
    for x, y in SAMPLES:
        rays = np.dstack([columns + x, rows + y, rows * 0 + 1]) @ np.linalg.inv(vista.lens).T
        expected += colours[first_met(triangles, camera.position, rays)[1]] / 4
    drawn = canvas[:, : size[0]].copy().view(np.uint8).reshape(-1, 4)[:, :3]
    assert np.abs(drawn - expected).max() < 2.1
    assert (drawn != 9).mean() > 0.2


def test_shadows_fall_where_rays_to_the_sun_are_stopped():
    field = hills(2)
    triangles = surface_of(field)
    light = bake_sunlight(triangles, len(triangles), SUN, field.size)
    rows, columns = (each[1::3, 2::3].ravel() for each in np.indices(light.texels.shape))
    x, z = (columns + 0.5) / light.density, (rows + 0.5) / light.density
    points = np.column_stack([x, field.altitude_at(x, z) + 1e-3, z])
    facing = normals_of(triangles)[first_met(triangles, points, (0, -1, 0))[1]] @ SUN > 0
    sunny = np.isinf(first_met(triangles, points, SUN)[0])
    for side in (sunny, ~sunny):  # They differ only along a shadow's soft edge.
        assert ((light.texels[rows, columns] > 127) == sunny)[facing & side].mean() > 0.8


def test_an_object_is_hidden_behind_a_hill_and_shows_over_it():
    land = Landscape([[0, 0, 3, 3, 0, 0, 0, 0, 0]] * 4)
    view = TerrainView(land, Camera((0.5, 1, 1.5), yaw=90, pitch=30))
    before = view.picture((80, 60))
    land.place("tree", 6, 1)
    assert (view.picture((80, 60)) == before).all()
    view.camera = Camera((0.5, 9, 1.5), yaw=90, pitch=-50)
    with_tree = view.picture((80, 60))
    land.remove(6, 1)
    assert (view.picture((80, 60)) != with_tree).any()


@pytest.mark.parametrize("first_person", [False, True])
def test_the_tile_picked_is_the_tile_drawn(first_person):
    land, size = Landscape.generate(9153), (320, 180)
    view = TerrainView(land)
    if first_person:
        view.camera = Camera.seen_by(land.enemies[0])
        view.camera.look_at((16, 0, 16))
    plain, changed = view.picture(size), []
    for x, y in np.random.default_rng(3).integers((80, 50), (240, 100), (25, 2)):
        if hit := view.pick((x, y)):
            assert view.camera.to_pixel(hit.point, size) == pytest.approx((x, y))
            view.marks[:] = 0
            view.marks[hit.tile[::-1]] = 255, 0, 255, 255
            changed.append((view.picture(size)[y, x] != plain[y, x]).any())
    assert len(changed) > 15
    assert np.mean(changed) > 0.9  # The rest may be a wall, or a sliver between the samples.


def test_the_sky_picks_nothing():
    view = TerrainView(Landscape.generate(1))
    assert [view.pick(pixel) for pixel in [(0, 0), (0, 539), (959, 0)]] == [None] * 3


@pytest.mark.parametrize("size", [(160, 90), (60, 120)])
def test_the_first_view_fits_the_whole_field(size):
    picture = TerrainView(Landscape.generate(385)).picture(size)
    ground = (picture != picture[:, :1]).any(axis=2)
    assert not ground[[0, -1]].any()
    assert not ground[:, -1].any()
    assert max(ground.any(axis=0).mean(), ground.any(axis=1).mean()) > 0.8


def test_one_sees_out_of_an_object():
    land = Landscape(np.zeros((3, 3)))
    robot = land.place("robot", 0, 0, yaw=0)
    camera = Camera(robot.eye, pitch=30)
    alone = TerrainView(land.bare(), camera).picture((40, 30))
    assert (TerrainView(land, camera).picture((40, 30)) == alone).all()


@pytest.mark.parametrize("depth", [24, 32])
def test_a_surface_gets_the_same_picture(depth):
    view, surface = TerrainView(hills(0)), pygame.Surface((61, 40), depth=depth)
    view.draw(surface)
    assert pygame.image.tobytes(surface, "RGB") == view.picture((61, 40))[..., :3].tobytes()


@pytest.mark.parametrize("shape", [(2, 2), (2, 1500), (600, 3)])
def test_fields_of_odd_sizes(shape):
    field = HeightField(np.random.default_rng(0).uniform(-50, 50, shape))
    view = TerrainView(field, Camera((0.5, 60, 0.5), pitch=-90, fov=0.1))
    assert view.picture((1, 1)).shape == (1, 1, 4)
    assert view.pick((0, 0)).tile == (0, 0)


def test_impossible_views():
    with pytest.raises(LimitError):
        TerrainView(hills(0)).picture((10**5, 10**5))
    with pytest.raises(MapError, match="0x5"):
        TerrainView(hills(0)).picture((0, 5))
    for camera in [Camera((0, 9, 0), fov=0), Camera((0, 9, 0), np.nan), Camera((0, np.inf, 0))]:
        with pytest.raises(MapError):
            TerrainView(hills(0), camera).picture((8, 8))


@pytest.mark.parametrize("kind", Kind)
def test_models_stand_on_their_tile_and_face_outwards(kind):
    corners = model_of(kind).triangles
    assert corners[..., 1].min() == 0
    assert np.hypot(corners[..., 0], corners[..., 2]).max() <= 0.5
    assert np.linalg.det(corners).sum() > 0  # Six times the volume.


def test_a_picture_needs_no_pygame():
    code = (
        "import sys; from tilewright.terrain import *;"
        "TerrainView(Landscape.generate(1)).picture((8, 8)); sys.exit('pygame' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
