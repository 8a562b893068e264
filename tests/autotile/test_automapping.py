"""Tiled's Automapping. `making.gids` explains the rows."""

import random
from collections import Counter

import pytest

import tilewright as tw
from tests.autotile.making import SIDE, rows_of, typed, write_tmj
from tests.autotile.oracles import rewritten
from tests.sheets import write
from tilewright.cli import main


def automapped(folder, layers, rules, options=None, *cells, seed=0):
    tilemap = tw.load(write_tmj(folder / "map.tmj", layers))
    tw.automap(tilemap, write_tmj(folder / "rules.tmj", rules, options), *cells, seed=seed)
    return tilemap


def result(folder, rows, rules, options=None, *cells):
    return rows_of(automapped(folder, {"a": rows}, rules, options, *cells), "a")


@pytest.mark.parametrize("seed", range(60))
def test_random_rules_equal_the_oracle(tmp_path, seed):
    dice = random.Random(seed)

    def rows(letters, width, height):
        return " ".join("".join(dice.choices(letters, k=width)) for _ in range(height))

    sizes = [(dice.randint(1, 3), dice.randint(1, 2)) for _ in range(3)]
    rules = [(rows("1122??+_*", *size), rows("123_.", *size)) for size in sizes]
    rules = [(each, "3" + output[1:]) for each, output in rules if set(each) - set("* ")]
    border = dice.choice([None, "MatchOutsideMap", "OverflowBorder", "WrapBorder"])
    in_order, no_overlap, cells = dice.random() < 0.5, dice.random() < 0.5, rows("112.", 7, 5)
    stacked = [
        " ".join(row.ljust(3, ".") for rule in rules for row in [*rule[side].split(), "."])
        for side in (0, 1)
    ]
    options = {"MatchInOrder": in_order, "NoOverlappingOutput": no_overlap}
    options |= {border: True} if border else {}
    layers = {"input_a": stacked[0], "output_a": stacked[1]}
    assert result(tmp_path, cells, layers, options) == rewritten(
        cells, rules, in_order, border, no_overlap
    )


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ([("input_a", "1"), ("input_a", "2")], "99f.3"),
        ([("input1_a", "1"), ("input2_a", "3")], "92f.9"),
        ([("inputnot_a", "1")], "19999"),
        ([("InputNot_a", "+")], "12f93"),
        ([("input_a", "1"), ("input_a", "!")], "19999"),
        ([("input_a", ("1", {"ignorehorizontalflip": "yes"}))], "929.3"),
        ([("input_a", ("1", {"IgnoreHorizontalFlip": "false"}))], "92f.3"),
        ([("input_a", (".", {"AutoEmpty": True})), ("input_b", "?")], "12f93"),
        ([("input_missing", "_")], "99999"),
        ([("input_A", "1")], "12f.3"),
        ([("input_a", "1"), ("//input_a", "2")], "92f.3"),
    ],
)
def test_conditions(tmp_path, inputs, expected):
    assert result(tmp_path, "12f.3", [*inputs, ("output_a", "9")]) == expected


def test_legacy_regions_refuse_blanks_and_match_in_order(tmp_path):
    rules = {"regions": "00", "input_a": "1.", "output_a": ".1"}
    assert result(tmp_path, "122.12 112.1.", rules) == "111.11 111.1."
    assert result(tmp_path, "122.12 112.1.", rules, {"MatchInOrder": False}) == "112.11 111.1."


def test_modulo_and_areas_of_options(tmp_path):
    def area(x, **options):
        return {"id": x + 1, "x": x * SIDE + 1, "y": 1, "width": 2, "height": 2} | {
            "properties": typed(options)
        }

    options = {"objects": [area(0, ModX=3, OffsetX=-1), area(2, Disabled=True)]}
    rules = {"input_a": "1.1.2", "output_a": "7.8.9", "rule_options": options}
    assert result(tmp_path, "11111122", rules, {"ModX": 2}) == "11711792"


def test_random_choices_follow_their_weights_the_place_and_the_seed(tmp_path):
    rules = {
        "input_a": "1",
        "output_b": "5",
        "output1_a": ("2", {"Probability": 3}),
        "output2_a": "3",
    }
    layers, options = {"a": " ".join(["1" * 80] * 80)}, {"Probability": 0.5}
    whole = automapped(tmp_path, layers, rules, options)
    counts = Counter(rows_of(whole, "a"))
    assert [counts[each] / 6400 for each in "123"] == pytest.approx([0.5, 0.375, 0.125], abs=0.02)
    assert whole.layers["b"].count == counts["2"] + counts["3"]
    part = automapped(tmp_path, layers, rules, options, tw.Rect(0, 40, 80, 40))
    assert rows_of(part, "a").split() == ["1" * 80] * 40 + rows_of(whole, "a").split()[40:]
    assert rows_of(automapped(tmp_path, layers, rules, options, seed=1), "a") != rows_of(whole, "a")


def test_a_region_with_a_radius_and_deleting(tmp_path):
    layers, rules = {"a": "11211.1", "b": "5555555"}, {"input_a": "1", "output_b": "7"}
    for options, expected in [
        ({}, "5557555"),
        ({"AutomappingRadius": 2}, "5757755"),
        ({"AutomappingRadius": 2, "DeleteTiles": True}, "57.7755"),
    ]:
        assert rows_of(automapped(tmp_path, layers, rules, options, (3, 0)), "b") == expected


def test_locked_layers_and_layers_that_stay_empty(tmp_path):
    layers = {"a": ("1", {"locked": True})}
    rules = {"input_a": "1.2", "output_a": "7..", "output_b": "..8"}
    assert rows_of(tilemap := automapped(tmp_path, layers, rules), "a") == "1"
    assert "b" not in tilemap.layers
    assert rows_of(automapped(tmp_path, layers, rules, {"IgnoreLock": True}), "a") == "7"


def test_objects_are_copied_and_properties_pass_on(tmp_path):
    torch = {"id": 1, "name": "torch", "x": SIDE + 1, "y": 1, "width": 2, "height": 2}
    things = {"objects": [torch | {"properties": typed({"light": 9})}]}
    rules = {"input_a": ".1", "output_things": things, "output_b": (".2", {"solid": True})}
    tilemap = automapped(tmp_path, {"a": "1.. ..1"}, rules, {"DeleteTiles": True})
    tw.automap(tilemap, tmp_path / "rules.tmj")
    found = [(each.x, each.y, each.properties) for each in tilemap.objects]
    assert found == [(1, 1, {"light": 9}), (2 * SIDE + 1, SIDE + 1, {"light": 9})]
    assert len({each.id for each in tilemap.objects}) == 2
    assert not tw.Scene(tilemap).spawn(size=(2, 2)).fits(0, 0)


def test_an_infinite_map_grows(tmp_path):
    tilemap = tw.load(write_tmj(tmp_path / "map.tmj", {"a": "1"}))
    tilemap.infinite = True
    tw.automap(tilemap, write_tmj(tmp_path / "rules.tmj", {"input_a": "_1", "output_a": "7."}))
    assert [(cell, tile.id) for cell, tile in tilemap.layers["a"]] == [((-1, 0), 7), ((0, 0), 1)]
    assert len(tilemap.tilesets) == 2


def test_lists_filter_by_name_and_written_cells_join_the_region(tmp_path):
    (tmp_path / "more").mkdir()
    write_tmj(tmp_path / "spread.tmj", {"input_a": "1.", "output_a": ".2"})
    for name, pair in {"next": "23", "never": "19"}.items():
        write_tmj(tmp_path / f"{name}.tmj", {"input_a": pair[0], "output_a": pair[1]})
    write(tmp_path / "more" / "list.txt", "..\\spread.tmj\r\n[cave*]\r\n../never.tmj\r\n")
    write(tmp_path / "rules.txt", "\ufeff# A note\n\n[m?p.*]\n more/list.txt \n// Also\nnext.tmj")
    rules = tw.AutomapRules(tmp_path / "rules.txt")
    for name, expected in {"map": "13.2", "town": "1..2"}.items():
        tilemap = tw.load(write_tmj(tmp_path / f"{name}.tmj", {"a": "1..2"}))
        tw.automap(tilemap, rules, (0, 0))
        assert rows_of(tilemap, "a") == expected


def test_check_reports_each_fault_at_its_place(tmp_path):
    write_tmj(tmp_path / "odd.tmj", {"input_a": "1", "outptu_a": "1", "output_a": "1"}, {"Mod": 2})
    write_tmj(tmp_path / "bad.tmj", {"input_a": "1", "output": "1"})
    path = write(tmp_path / "rules.txt", "odd.tmj\ngone.tmj\nbad.tmj\nrules.txt\n")
    found = [str(each).removeprefix(f"{tmp_path}/") for each in tw.check(path)]
    assert [each.split(":")[0] for each in found] == [
        "rules.txt",
        "bad.tmj",
        "rules.txt",
        *["odd.tmj"] * 2,
    ]
    for problem, words in zip(
        found,
        [
            ":2: rule map",
            "'output': its name has no",
            ":4: 'rules.txt' includes",
            "'outptu_a'",
            "'Mod'",
        ],
        strict=True,
    ):
        assert words in problem
    assert len(tw.check(tmp_path / "odd.tmj")) == 2
    with pytest.raises(tw.MissingFileError):
        tw.AutomapRules(path)


def test_lists_that_multiply_are_refused(tmp_path):
    write_tmj(tmp_path / "r.tmj", {"input_a": "1", "output_a": "2"})
    write(tmp_path / "0.txt", "r.tmj")
    for depth in range(1, 30):
        write(tmp_path / f"{depth}.txt", f"{depth - 1}.txt\n" * 2)
    with pytest.raises(tw.LimitError, match="rules"):
        tw.AutomapRules(tmp_path / "29.txt", limits=tw.Limits(rules=500))


def test_convert_bakes_the_result_and_replaces_no_rule_map(tmp_path):
    path = write_tmj(tmp_path / "map.tmj", {"a": "1.1"})
    rules = write_tmj(tmp_path / "rules.tmj", {"input_a": "1", "output_b": "2"})
    assert main(["convert", str(path), str(tmp_path / "out.tmx"), "--automap", str(rules)]) == 0
    assert rows_of(tw.load(tmp_path / "out.tmx"), "b") == "2.2"
    before = rules.read_bytes()
    assert main(["convert", str(path), str(rules), "--automap", str(rules)]) == 1
    assert rules.read_bytes() == before


@pytest.mark.parametrize("seed", range(12))
def test_a_wrapping_map_is_automapped_as_the_same_map_tiled(tmp_path, seed):
    dice, wrap = random.Random(seed), ("across", "down", "both")[seed % 3]
    lines = ["".join(dice.choices("112.", k=7)) for _ in range(5)]
    given = "1" + "".join(dice.choices("1??*", k=2)) + " ?" + "".join(dice.choices("2??*", k=2))
    rules = write_tmj(tmp_path / "rules.tmj", {"input_a": given, "output_b": "3.. ..3"})
    across, down, results = 1 + 2 * (wrap != "down"), 1 + 2 * (wrap != "across"), []
    for columns, rows in (1, 1), (across, down):
        tiled = " ".join([each * columns for each in lines] * rows)
        tilemap = tw.load(write_tmj(tmp_path / "map.tmj", {"a": tiled}))
        tilemap.wrap, layer = wrap if columns == rows == 1 else None, tilemap.add_tile_layer("b")
        corners = [(7 * x, 5 * y) for x in range(columns) for y in range(rows)]
        tw.automap(tilemap, rules, corners if seed % 2 else None)
        results.append(layer.read((columns // 2 * 7, rows // 2 * 5, 7, 5)).tolist())
    assert results[0] == results[1]


def test_a_rule_lies_across_a_seam_once(tmp_path):
    ring = tw.load(write_tmj(tmp_path / "ring.tmj", {"a": "2..1 .... 2..1"}))
    ring.wrap = "across"
    rules = write_tmj(tmp_path / "rules.tmj", {"input_a": "12", "output_a": "34"})
    tw.automap(ring, rules, [(0, 0)])
    assert rows_of(ring, "a") == "4..3 .... 2..1"
    tw.automap(ring, write_tmj(tmp_path / "rules.tmj", {"input_a": "1 3", "output_a": "5 5"}))
    assert rows_of(ring, "a") == "4..3 .... 2..1"


def islands(folder, *corners):
    tilemap = tw.load(write_tmj(folder / "map.tmj", {"a": "1"}))
    tile, land = tilemap.layers["a"][0, 0], tw.TileMap(0, 0, tilemap.grid, infinite=True)
    layer = land.add_tile_layer("a")
    for corner in corners:
        layer[corner] = tile
    return land, layer


def test_far_islands_cost_only_their_own_cells(tmp_path):
    corners = (31, 31), (10**6, -(10**6)), (-(10**6), 0)
    land, _ = islands(tmp_path, *corners)
    rules = write_tmj(tmp_path / "rules.tmj", {"input_a": "1_", "output_b": "23"})
    for cells in None, corners:
        tw.automap(land, rules, cells)
        assert [layer.name for layer in land.layers] == ["a", "b"]
        assert land.layers["b"].count == 6
        for x, y in corners:
            assert [land.layers["b"][x + n, y].id for n in (0, 1)] == [2, 3]
            land.layers["b"][x, y] = None
    with pytest.raises(tw.LimitError):
        tw.automap(land, write_tmj(tmp_path / "sea.tmj", {"input_a": "_", "output_a": "2"}))


def test_a_rule_in_order_spreads_from_an_island_as_far_as_the_map_goes(tmp_path):
    land, layer = islands(tmp_path, (0, 0), (2047, 2047))
    grow = {"input_a": "1_", "output_a": ".1"}
    tw.automap(land, write_tmj(tmp_path / "rules.tmj", grow, {"MatchInOrder": True}))
    assert layer.read((0, 0, 2050, 1)).astype(bool).sum() == 2049
