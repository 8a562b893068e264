"""A short, seeded run of each fuzzer. What longer runs have found is in test_finds.py."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.places import ROOT
from tools.fuzz.trials import Trials, is_accepted

TARGETS = """tmx tmj tilesets worlds converted ldtk images text csv mage rules converting zip packed
console save sentinel behaviours"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return Trials(tmp_path_factory.mktemp("fuzz"))


def test_every_target_is_listed_and_starts_from_a_sound_file(trials):
    assert list(trials.targets) == TARGETS.split()
    assert [name for name, seeds in trials.targets.items() if not is_accepted(seeds[0])] == []


@pytest.mark.parametrize("target", TARGETS.split())
@pytest.mark.parametrize("count", [12, pytest.param(80, marks=pytest.mark.slow)])
def test_only_map_error_escapes(trials, target, count):
    outcomes = []

    @settings(max_examples=count)
    @given(st.randoms(use_true_random=True))
    def attempt(random):
        with trials.damaged(target, random) as (seed, _):
            outcomes.append(is_accepted(seed))

    attempt()
    assert len(outcomes) == count


@pytest.mark.slow
@pytest.mark.parametrize("threads", ["1", "3"])
def test_wild_calls_do_not_crash_the_interpreter(threads):
    command = [sys.executable, "-m", "tools.fuzz.calls", "--games", "30", "--threads", threads]
    assert "1,800 made" in subprocess.check_output(command, cwd=ROOT, text=True)
