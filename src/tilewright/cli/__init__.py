"""The `tilewright` command. Exit status: 0, 1 for bad input, 2 for a wrong call."""

import io
import os
import sys
from collections.abc import Sequence

from tilewright.cli.common import UsageError
from tilewright.errors import MapError, printable

# Each is the function of that name in the module of that name, imported only when it is run.
COMMANDS = {
    "play": "Open a map in a window.",
    "guess": "Write a rules file that makes a map play.",
    "render": "Draw a map to a PNG, GIF or WebP.",
    "info": "Summarise a map.",
    "check": "List every problem in maps.",
    "convert": "Write a map in another format.",
    "export": "Export a map or picture for an old machine.",
    "terrain": "Explore one of The Sentinel's landscapes.",
    "new": "Start a small game.",
    "web": "Make a game or a map into a site.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    from cyclopts import App, CycloptsError, Parameter  # The player on a page does without it.

    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app = App(
        name="tilewright",
        help="Play, draw and inspect tile maps.",
        default_parameter=Parameter(negative=()),
        result_action="return_int_as_exit_code_else_zero",
    )
    for name, summary in COMMANDS.items():
        app.command(f"tilewright.cli.{name}:{name}", name=name, help=summary)
    try:
        status: int = app(arguments, exit_on_error=False)
    except CycloptsError:  # It has printed the reason.
        return 2
    except (MapError, UsageError) as error:
        print(f"tilewright: {printable(str(error))}", file=sys.stderr)
        return 1 if isinstance(error, MapError) else 2
    except ImportError as error:  # A broken installation, such as the other pygame.
        print(f"tilewright: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As with `| head`. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
