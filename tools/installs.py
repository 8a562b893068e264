"""Install as users do, and play outside the checkout: ``python -m tools.installs [PYTHON...]``.

Each Python gets a clean environment for each of a wheel, the sdist and a git URL, with nothing
else on the PATH, so no C compiler can be found. Last, a game is frozen with PyInstaller and run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
GAME = """
import sys, pygame, tilewright as tw
scene = tw.Scene(tw.load(sys.argv[1]))
hero, screen = scene.spawn(size=(10, 6)), pygame.Surface((64, 64))
assert hero.walk_to((hero.cell[0], hero.cell[1] + 1))
scene.update(100)
tw.View(scene, follow=hero).draw(screen)
assert pygame.transform.average_color(screen)[:3] != (0, 0, 0)
"""


def run(*command: str | Path, folder: Path, path: str | None = None) -> None:
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "CC")}
    env |= {"SDL_VIDEODRIVER": "dummy"} | ({"PATH": path} if path else {})
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{command} failed:\n{result.stdout[-2000:]}{result.stderr[-4000:]}")


def install_and_play(python: str, source: str | Path, folder: Path) -> Path:
    """Returns the folder of the environment's programs."""
    folder.mkdir()
    run(python, "-m", "venv", "env", folder=folder)
    programs = folder / "env" / PROGRAMS
    path = str(programs)
    if git := shutil.which("git"):
        if sys.platform == "win32":
            path += os.pathsep + str(Path(git).parent)
        else:
            (programs / "git").symlink_to(git)
    run(programs / "python", "-m", "pip", "install", source, folder=folder, path=path)
    run(programs / "tilewright", "play", folder=folder, path=path)
    if not any(folder.glob("*-tour.gif")):
        raise SystemExit(f"play wrote no tour after installing {source}")
    return programs


def freeze_and_play(programs: Path, folder: Path) -> None:
    folder.mkdir()
    (folder / "game.py").write_text(GAME, encoding="utf-8")
    run(programs / "python", "-m", "pip", "install", "pyinstaller", folder=folder)
    run(programs / "pyinstaller", "game.py", folder=folder)
    run(folder / "dist/game/game", ROOT / "src/tilewright/demo/harbour.tmx", folder=folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "build", "--outdir", scratch, folder=ROOT)
        sources: dict[str, str | Path] = {
            "wheel": next(scratch.glob("*.whl")),
            "sdist": next(scratch.glob("*.tar.gz")),
            "git": f"git+{ROOT.resolve().as_uri()}",
        }
        for number, python in enumerate(sys.argv[1:] or [sys.executable]):
            for kind, source in sources.items():
                programs = install_and_play(python, source, scratch / f"{kind}{number}")
                print(f"{python}: installs from the {kind} and plays", flush=True)
        freeze_and_play(programs, scratch / "frozen")
        print("A frozen game runs.")


if __name__ == "__main__":
    main()
