"""When threads are given up, and taken up again. The times are made up, so no clock is read."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

# Each line of input is what sharing a frame would save. It prints 1 if the frame is shared.
PROGRAM = """
#include <stdio.h>
#include "draw/backoff.h"

int main(void) {
    backoff savings = NEW_BACKOFF;
    for (long long saved; scanf("%lld", &saved) == 1;) {
        putchar(is_backing_off(&savings) ? '0' : '1');
        if (is_backing_off(&savings)) record_work_alone(&savings, ALONE);
        else record_shared_work(&savings, saved);
    }
}
"""
KERNEL = Path(__file__).parents[2] / "src/tilewright/kernel/c"
MS = 1_000_000
ALONE, SAVED, STALL = MS // 2, MS // 4, -15 * MS


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    pytest.importorskip("ziglang")
    pytest.importorskip("hatchling")
    from hatch_build import host_target

    folder = tmp_path_factory.mktemp("backoff")
    source, program = folder / "backoff.c", folder / "backoff.exe"
    source.write_text(PROGRAM)
    zig = [sys.executable, "-m", "ziglang", "cc", "-target", host_target().zig, "-O2"]
    subprocess.run([*zig, f"-DALONE={ALONE}", "-I", KERNEL, source, "-o", program], check=True)

    def run(savings):
        lines = "\n".join(map(str, savings))
        return subprocess.run([program], input=lines, capture_output=True, text=True).stdout

    return run


@pytest.mark.parametrize("stall", [-3 * MS, STALL, -5000 * MS])
def test_a_stall_now_and_then_costs_no_frame_its_threads(shared, stall):
    savings = [stall, *[SAVED] * 40] * 20
    assert shared(savings) == "1" * len(savings)


def test_two_stalls_close_together_mean_a_busy_machine(shared):
    assert shared([STALL, SAVED, STALL, SAVED, SAVED]) == "11100"


def test_on_a_busy_machine_trying_again_costs_about_a_hundredth(shared):
    frames, loss = 100_000, 4 * MS
    tries = shared([-loss] * frames).count("1")
    assert 0.009 < tries * loss / (frames * ALONE) < 0.011


@pytest.mark.parametrize("stall", [STALL, -5000 * MS])
def test_every_short_disturbance_costs_only_a_few_frames_their_threads(shared, stall):
    frames = shared([stall, stall, *[SAVED] * 500] * 5)
    assert frames == ("11" + "0" * 40 + "1" * 460) * 5


def test_a_machine_that_has_calmed_down_is_trusted_again(shared):
    busy, calm = [STALL] * 10_000, [SAVED] * 2500
    frames = shared([*busy, *calm, STALL, STALL, *calm])
    assert frames[10_000:12_500].count("0") * ALONE <= 1000 * MS
    assert frames[12_500:].count("0") == 40
