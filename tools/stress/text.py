"""Text maps, CSV, rules and saves."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tools.stress.editors import DEEP, LARGE, Case, png_claiming

Habit = Callable[[str], str | bytes]

# Ways to save text that must not change its meaning.
HABITS: dict[str, Habit] = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "trailing_spaces": lambda text: text.replace("\n", "  \n"),
    "no_last_newline": str.rstrip,
    "blank_lines_around": lambda text: f"\n\n{text}\n\n",
}


def changed(text: str, old: str, new: str) -> str:
    if old not in text:
        raise ValueError(f"the sample has no {old!r}")
    return text.replace(old, new)


def cases(samples: Path) -> Iterator[Case]:
    text, grid, rules, save = (
        (samples / name).read_text("utf-8")
        for name in ("text.toml", "grid.csv", "rules.toml", "game.save")
    )
    for name, content, mentions in _text_maps(text):
        yield Case(f"text_{name}", {"map.toml": content}, mentions, "samples/text.toml")
    yield Case("text_huge_sheet", {"map.toml": text, "tiles.png": png_claiming(60000)}, LARGE)
    for name, content, mentions in _csv(grid):
        files = {"map.csv": content, "rules.toml": rules}
        call = "load" if mentions else "rules"
        yield Case(f"csv_{name}", files, mentions, "samples/grid.csv", call)
    for name, content, mentions in _rules(rules):
        files = {"map.map": (samples / "level.map").read_bytes(), "rules.toml": content}
        yield Case(f"rules_{name}", files, mentions, "samples/level.map", "rules")
    files = {"map.csv": "4000000", "rules.toml": 'format = 1\ntiles."*"."*".solid = true'}
    yield Case("rules_for_millions_of_tiles", files, LARGE, call="rules")
    for name, content, mentions in _saves(save):
        files = {"game.save": content, "text.toml": text}
        yield Case(f"save_{name}", files, mentions, "samples/game.save", "save")


Variant = tuple[str, str | bytes, str]


def _toml(text: str) -> Iterator[Variant]:
    yield from ((name, habit(text), "") for name, habit in HABITS.items())
    yield "other_letter_case", changed(text, "tiles.png", ".\\\\TILES.PNG"), ""
    yield "utf_16", text.encode("utf-16"), "utf-8"
    yield "empty", "", "format"
    yield "newer", changed(text, "format = 1", "format = 2"), "format"
    yield "truncated", text[: text.index("frames") + 12], "toml"
    yield "merge_conflict", f"{text}{'<' * 7} HEAD\n", "conflict"
    yield "nested_arrays", f"a = {'[' * 100_000}{']' * 100_000}\n{text}", DEEP
    yield "nested_keys", f"{'a.' * 100_000}a = 1\n{text}", DEEP
    yield "nested_inline_keys", f"""b = {{ {'"a".' * 100_000}a = 1 }}\n{text}""", DEEP
    yield "open_quotes", text + 'a = "' + '\\"' * 100_000, "toml"
    yield "endless_number", changed(text, "tile_size = 8", f"tile_size = {'9' * 100_000}"), "toml"
    yield "endless_hex", changed(text, "tile_size = 8", f"tile_size = 0x{'f' * 9000}"), "whole"
    yield "zero_tile_size", changed(text, "tile_size = 8", "tile_size = 0"), "whole"
    yield "missing_sheet", changed(text, "tiles.png", "gone.png"), "gone.png"


def _text_maps(text: str) -> Iterator[Variant]:
    yield from _toml(text)
    yield "indented", changed(text, "\n#", "\n\t#").replace("\n....#", "\n\t....#"), ""
    yield "accent_apart", changed(text, "*é#", "*e\u0301#"), ""
    yield "latin_1", text.encode("latin-1"), "utf-8"
    yield "short_row", changed(text, "#.....\n", "#...\n"), "short"
    yield "unknown_glyph", changed(text, "#.....\n", "#..?..\n"), "glyph"
    yield "unknown_room", changed(text, 'east = "cave"', 'east = "cove"'), "cove"
    yield "start_outside", changed(text, "cell = [2, 1]", "cell = [200, 1]"), "outside"
    yield "tile_beyond_sheet", changed(text, "tile = 1", "tile = 99"), "99"
    yield "short_bitmap", changed(text, "[24, 60, ", "["), "eight"
    wide = "." * 60_000 + "\n" + "".join(f"{'.' * 60_000}\n" + "\n" * 30_000 for _ in range(2))
    yield "billions_of_cells", changed(text, "#.....\n", wide * 2), LARGE
    absent = changed(text, "tiles.png", "gone.png")
    yield "millions_of_tiles", changed(absent, "tile = 1", "tile = 4000000"), f"{LARGE} gone.png"
    users = "".join(f'glyphs."{chr(0x4E00 + n)}".animation = "long"\n' for n in range(3000))
    frames = '".",' * 20_000
    clip = f'glyphs.".".attribute = 1\nanimations.long.frames = [{frames}]\nrooms.a.map = "."'
    yield "one_animation_many_times", f"format = 1\n{users}{clip}", LARGE


def _csv(text: str) -> Iterator[Variant]:
    yield from ((name, habit(text), "") for name, habit in HABITS.items())
    yield "semicolons", changed(text, ",", ";"), ""
    yield "tabs", changed(text, ",", "\t"), ""
    yield "spaces", changed(text, ",", ", "), ""
    yield "excel_hint", "sep=;\n" + changed(text, ",", ";"), ""
    yield "quoted", changed(text, "2", '"2"'), ""
    yield "decimal_commas", changed(text, ",", ",0;"), ""
    yield "trailing_commas", changed(text, "\n", ",\n"), ""
    yield "blank_lines_between", changed(text, "\n", "\r\r\n"), ""
    yield "from_numpy", changed(text, "2", "2.000000000000000000e+00"), ""
    yield "empty", "", "empty"
    yield "heading", f"a,b,c,d\n{text}", "heading"
    yield "short_row", f"{text}1,1\n", "short"
    yield "fraction", changed(text, "3", "3.5"), "3.5"
    yield "endless_number", changed(text, "3", "9" * 200_000), "csv tile_id"
    yield "huge_id", changed(text, "3", "100000000"), LARGE
    yield "open_quote", f'"{text}', "tile_id csv"
    yield "binary", bytes(range(256)), "utf-8"
    yield "one_very_long_row", "0," * 60_000 + "0" + "\n0" * 60_000, "long short"
    yield "many_bad_fields", ",".join(f"x{number}" for number in range(100_000)), "x0"


def _rules(text: str) -> Iterator[Variant]:
    yield from _toml(text)
    yield "unknown_table", changed(text, "[layers]", "[layer]"), "layers"
    yield "backward_range", changed(text, '"3-9"', '"9-3"'), "range"
    yield "frame_beyond_sheet", changed(text, "[2, 3]", "[2, 300]"), "300"
    yield "unknown_animation", changed(text, '1.show = "gem"', '1.show = "jem"'), "jem"
    yield "unknown_blend", changed(text, '"add"', '"sum"'), "blend"
    yield "start_outside", changed(text, "[1, 1]", "[1, 100]"), "outside"
    yield "range_of_billions", changed(text, '"3-9"', '"3-4000000000"'), ""
    ranges = ",".join(f"{n}000-{n}999" for n in range(1, 20_000))
    yield "millions_of_values", changed(text, '"3-9"', f'"{ranges}"'), LARGE
    yield "slow_wildcard", f'{text}"{"*a" * 5000}".solid = true\n', ""


def _saves(text: str) -> Iterator[Variant]:
    def but(**fields: Any) -> str:
        return json.dumps(json.loads(text) | fields)

    def cell(layer: str, *record: Any) -> str:
        """In format 1, which lists cells one by one. It is migrated, then read as any save is."""
        head = {key: json.loads(text)[key] for key in ("kind", "map", "time_ms", "room")}
        rooms = {"hall": {"cells": [[f"layer {layer}#0", *record]]}}
        return json.dumps(head | {"format": 1, "rooms": rooms})

    indented = json.dumps(json.loads(text), indent=1)
    yield from ((name, habit(indented), "") for name, habit in HABITS.items())
    yield "empty", "", "save"
    yield "truncated", text[:-40], "json"
    yield "binary", bytes(range(256)), "save"
    yield "newer", but(format=99), "format"
    yield "unknown_room", but(room="cove"), "cove"
    yield "half_a_character", but(hero="\ud800"), "surrogate"
    yield "negative_time", but(time_ms=-1), "time"
    yield "nested", but(data={"a": "?"}).replace('"?"', "[" * 100_000 + "]" * 100_000), DEEP
    yield "cell_far_outside", cell("map", [200_000_000, 0], None), "cell"
    yield "unknown_layer", cell("roof", [0, 0], None), "roof"
    yield "unknown_tile", cell("map", [0, 0], {"tileset": "glyphs", "id": 999}), "999 tile"
