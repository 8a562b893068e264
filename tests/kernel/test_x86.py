"""With AVX2 and without, an x86-64 processor gives the oracle's pixels. qemu plays each one."""

import platform
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import noisy_map
from tests.kernel import oracle
from tests.kernel.frames import Maker, every_style
from tests.kernel.snapshots import snapshot
from tilewright.kernel.compose import RenderTarget, compose
from tilewright.model.layers import BLENDS

ROOT = Path(__file__).parents[2]
QEMU = shutil.which("qemu-x86_64")
# Where the x86-64 C library is. For a static program zig would take half a minute to build one.
SYSROOT = Path("/" if platform.machine() == "x86_64" else "/usr/x86_64-linux-gnu")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not QEMU, reason="needs qemu-user"),
    pytest.mark.skipif(not (SYSROOT / "lib64").is_dir(), reason="needs libc6-amd64-cross"),
]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    pytest.importorskip("ziglang")
    pytest.importorskip("hatchling")
    import hatch_build

    program, c = tmp_path_factory.mktemp("x86") / "driver", ROOT / hatch_build.KERNEL / "c"
    flags = [flag for flag in hatch_build.FLAGS if flag != "-shared"]
    zig = [hatch_build.ZIG, "cc", "-target", hatch_build.TARGETS["linux-x86_64"].zig]
    sources = [Path(__file__).with_name("driver.c"), *sorted(c.glob("draw/*.c"))]
    subprocess.run([*zig, *flags, "-I", c, *sources, "-o", program], check=True)
    return program


def foggy_frame():
    scene = tw.Scene(noisy_map())
    scene.fog.add_eye(scene.spawn(None, at=(40, 40), size=(6, 6)), 2)
    scene.fog.reveal(tw.Rect(0, 0, 12, 8))
    scene.fog.remembered_color = 20, 90, 200, 100
    return tw.View(scene).frame((171, 150)), (171, 150)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """A file of frames, and the right pixels for each."""
    frames = [case for blend in BLENDS for case in every_style(blend)]
    for make in map(Maker, range(60)):
        frames.append((*make.frame(), make.pick(False, True), make.pick(False, True)))
    path = tmp_path_factory.mktemp("x86") / "frames"
    fog = foggy_frame()
    path.write_bytes(b"".join(snapshot(*each) for each in [*frames, fog]))
    # Flat tiles are within a level of the oracle, but the same on every processor.
    compose(fog[0], RenderTarget(native := np.empty(fog[1][::-1], np.uint32)))
    return path, [*(oracle.compose(*each) for each in frames), native]


@pytest.mark.parametrize(
    ("processor", "instructions"),
    [
        ("max", "avx2"),
        ("qemu64", "sse2"),
        ("max,-avx2", "sse2"),
        ("max,-xsave", "sse2"),  # The system would not keep the wide registers.
    ],
)
def test_each_processor_draws_the_same(driver, cases, tmp_path, processor, instructions):
    frames, pictures = cases
    qemu = [QEMU, "-L", SYSROOT, "-cpu", processor]
    subprocess.run([*qemu, driver, frames, tmp_path / "out"], check=True)
    chosen, _, pixels = (tmp_path / "out").read_bytes().partition(b"\n")
    assert chosen.decode() == instructions
    drawn = np.split(np.frombuffer(pixels, "<u4"), np.cumsum([each.size for each in pictures])[:-1])
    wrong = [n for n, each in enumerate(pictures) if not np.array_equal(each.ravel(), drawn[n])]
    assert not wrong
