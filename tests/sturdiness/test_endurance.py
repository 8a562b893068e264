"""A writer that is killed loses nothing, and a long game does not grow."""

import subprocess
import sys

import pytest

from tests.places import ROOT
from tools.samples import write_samples

# The system ends the process in the very write that takes a file past 16 bytes.
KILLED_PART_WAY = """
import os, resource, signal, sys
import tilewright as tw
from tilewright.cli import main
from tools.samples import Path, played

sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
for arguments in map(str.split, sys.argv[1:]):
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))
        played(Path()).save(arguments[1]) if arguments[0] == "save" else main(arguments)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGXFSZ, flush=True)
"""
WRITERS = {
    "old.tmx": "convert things.tmx old.tmx",
    "old.tmj": "convert things.tmx old.tmj",
    "old.world": "convert rooms.world old.world",
    "old.toml": "convert text.toml old.toml --drop",
    "old.csv": "convert grid.csv old.csv --drop",
    "old.map": "convert level.map old.map",
    "old.png": "render things.tmx -o old.png",
    "old.gif": "render things.tmx -o old.gif",
    "old.bin": "terrain 7 -o old.bin",
    "things.packed": "export things.tmx --target packed -o .",
    "old.save": "save old.save",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork, and a limit on a file's size")
def test_a_killed_writer_leaves_every_old_file_whole(tmp_path):
    write_samples(tmp_path)
    for name in WRITERS:
        (tmp_path / name).write_text("the old contents, which must all survive")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    program = f"import sys; sys.path.append({str(ROOT)!r})\n{KILLED_PART_WAY}"
    command = [sys.executable, "-c", program, *WRITERS.values()]
    killed = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert killed == ["True"] * len(WRITERS)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="reads the peak memory as Unix gives it")
def test_a_short_soak_holds_memory_flat():
    said = subprocess.check_output([sys.executable, "-m", "tools.soak", "60000"], cwd=ROOT)
    assert said.endswith(b"soak: flat\n")
