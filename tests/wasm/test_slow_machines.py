"""In a browser the processor's clock is the wall's, and imports are slow."""

import json
import time

import regex

import tilewright as tw
from tests.draw.maps import plain_map


def test_a_slow_start_is_not_taken_for_a_pattern_that_runs_for_ever(tmp_path, monkeypatch):
    tw.save(plain_map(), tmp_path / "m_1_2.tmx")
    (world := tmp_path / "all.world").write_text(
        json.dumps({"patterns": [{"regexp": r"m_(\d+)_(\d+)\.tmx", "multiplierX": 192}]})
    )
    clock, compiled = [0.0], regex.compile

    def slowly(text):
        clock[0] += 10
        return compiled(text)

    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    monkeypatch.setattr(regex, "compile", slowly)
    assert [room.position for room in tw.load_world(world).rooms.values()] == [(192, 2)]
