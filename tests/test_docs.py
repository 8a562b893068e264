"""Every Python block of README.md and docs/*.md runs, in order within its page.

A page runs in a process of its own, in a folder that holds the files of the demo, the farm
and docs/files.
"""

import itertools
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FARM = ROOT / "examples" / "farm"
FRAMES = 3  # Turns of a game loop before the window is closed.


def blocks_of(page):
    """Each block after enough blank lines for a traceback to name the page's own line."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(2)) + textwrap.dedent(found[2])
        for found in BLOCK.finditer(text)
    ]


def run_blocks(page):
    import pygame

    get_events, names = pygame.event.get, {"__name__": "__main__"}

    def get_events_then_quit(*arguments, **options):
        if next(frames) >= FRAMES:
            pygame.event.post(pygame.event.Event(pygame.QUIT))
        return get_events(*arguments, **options)

    pygame.event.get = get_events_then_quit
    for block in blocks_of(page):
        frames = itertools.count()
        try:
            exec(compile(block, page, "exec"), names)
        except SystemExit as stop:  # One way to leave a game loop; the page goes on.
            if stop.code:
                raise


def run_page(page, folder):
    for files in (ROOT / "src" / "tilewright" / "demo", ROOT / "docs" / "files", FARM):
        if files.is_dir():
            shutil.copytree(files, folder, dirs_exist_ok=True)
    command = [sys.executable, __file__, page]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if blocks_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    targets = {}
    for page in (ROOT / "README.md", ROOT / "examples/README.md", *ROOT.glob("docs/*.md")):
        links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
        targets[page] = {(page.parent / link).resolve() for link in links}
    assert [each for found in targets.values() for each in found if not each.exists()] == []
    assert {page.resolve() for page in ROOT.glob("docs/*.md")} <= targets[ROOT / "README.md"]


def test_a_loop_ends_and_a_fault_is_reported_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\n"
        "import pygame\n"
        "screen = pygame.display.set_mode((8, 8))\n"
        "while all(event.type != pygame.QUIT for event in pygame.event.get()):\n"
        "    hero = pygame.image.load('hero.png')\n"
        "raise SystemExit\n"
        "```\n"
        "- In a list:\n"
        "  ```python\n"
        "  hero.fly()\n"
        "  ```\n"
    )
    result = run_page(page, tmp_path)
    assert 'page.md", line 10' in result.stderr
    assert "has no attribute 'fly'" in result.stderr


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())  # As for a reader's own script.
    run_blocks(Path(sys.argv[1]))
