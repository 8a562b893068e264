import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilewright as tw
from tests.consoles import art, hardware
from tilewright import consoles
from tilewright.consoles.palette_packing import PalettePacker
from tilewright.kernel.consoles import cover_sets


def fewest_by_trying_everything(sets, capacity):
    def fits(left, palettes):
        if not left:
            return True
        choices = {p: at for at, p in enumerate(palettes) if len(p | left[0]) <= capacity}
        return any(
            fits(left[1:], [*palettes[:at], palette | left[0], *palettes[at + 1 :]])
            for palette, at in choices.items()
        )

    return next(count for count in range(1, 99) if fits(sets, [frozenset()] * count))


def packed(sets, capacity):
    packer = PalettePacker(sets, capacity)
    packer.improve()
    assert all(len(palette) <= capacity for palette in packer.palettes)
    assert all(any(each <= palette for palette in packer.palettes) for each in sets)
    return packer


@given(st.lists(st.frozensets(st.integers(0, 11), max_size=4), max_size=10), st.integers(4, 7))
def test_small_cases_reach_the_optimum(sets, capacity):
    packer = packed(sets, capacity)
    assert packer.fewest_possible <= len(packer) == fewest_by_trying_everything(sets, capacity)


@pytest.mark.parametrize("seed", range(6))
def test_planted_pictures_fit_eight_palettes(seed):
    source = art.planted(seed, pool=400 if seed % 2 else 120)
    exported = consoles.export(tw.Image(source), "snes")
    assert exported.report["palettes"].used <= 8
    assert exported.report["tiles"].used == 120
    hardware.assert_shows("snes", exported.files, source)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("palettes", "pool", "each"),
    [
        (8, 400, 15),
        (8, 40, 15),
        (8, 60, 45),
        (8, 200, 8),
        (8, 200, 120),
        (16, 400, 15),
        (4, 50, 30),
    ],
)
def test_planted_sets_of_every_kind(palettes, pool, each):
    for chance in map(random.Random, range(4)):
        true = [chance.sample(range(pool), 15) for _ in range(palettes)]
        sets = [frozenset(chance.sample(p, chance.randint(3, 6))) for p in true * each]
        assert len(packed(sets, 15)) <= palettes


def test_the_result_does_not_depend_on_the_order_of_the_sets():
    chance = random.Random(0)
    sets = [frozenset(chance.sample(range(20), 3)) for _ in range(15)]
    assert packed(sets, 7).palettes == packed(sets[::-1], 7).palettes


def test_far_too_many_colours_give_a_lower_bound():
    packer = PalettePacker([frozenset(range(n, n + 15)) for n in range(0, 1500, 15)], 15)
    packer.improve()
    assert (packer.complete, packer.fewest_possible) == (False, 100)


@pytest.mark.parametrize(("sets", "palettes"), [([1], []), ([1], [0] * 65), ([0b111], [0])])
def test_the_kernel_refuses_what_is_out_of_range(sets, palettes):
    assert cover_sets(sets, palettes, 2, 100, 0) is None


def test_the_kernel_uses_its_last_colour_and_palette():
    sets = [15 << 4 * n for n in range(64)]
    assert sorted(cover_sets(sets, [0] * 64, 4, 1000, 0)) == sets
