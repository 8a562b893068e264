"""Runs the game's script as `python` would."""

import ast
import atexit
import gc
import importlib.util
import inspect
import io
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from tilewright.web.browser.page import Page
from tilewright.web.browser.waiting import NeedsJspi, Waiter

_OURS = str(Path(__file__).parent), "pyodide/webloop.py"


async def launch(page: Page, script: str, folder: str, title: str) -> list[str]:
    """Returns how the game ended ("ended", "failed" or "unsupported"), and any text to show."""
    waiter = Waiter(page)
    waiter.install()
    os.chdir(folder)
    sys.path[0], sys.argv = str(Path(script).parent), [script]
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = script
    try:
        if importlib.util.find_spec("pygame"):
            from tilewright.web.browser import clock, display, events

            clock.install(waiter)
            display.install(waiter, title)
            events.Events(waiter).install()
        tree = ast.parse(Path(script).read_bytes(), script)
        if not waiter.has_jspi:
            tree = ast.fix_missing_locations(_AwaitRuns().visit(tree))
        code = compile(tree, script, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(running := eval(code, vars(main))):
            await running
    except SystemExit as stop:
        return ["ended", stop.code if isinstance(stop.code, str) else ""]
    except NeedsJspi:
        return ["unsupported", ""]
    except BaseException as error:
        if not waiter.has_jspi and "stack switching" in str(error):  # From Pyodide's `run_sync`.
            return ["unsupported", ""]
        return ["failed", _report(error, folder)]
    finally:
        _shut_down()
    return ["ended", ""]


class _AwaitRuns(ast.NodeTransformer):
    """Makes each `asyncio.run(x)` at the top of a script an `await x`, which needs no JSPI."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if ast.unparse(node.func) == "asyncio.run" and node.args:
            return ast.copy_location(ast.Await(node.args[0]), node)
        return node

    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = visit_Lambda = _leave


def _report(error: BaseException, folder: str) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [each for each in report.stack if not any(n in each.filename for n in _OURS)]
    return "".join(report.format()).replace(f'File "{folder}/', 'File "')


def _shut_down() -> None:
    """As Python does when it exits: a game may save in `atexit`, or leave a file open."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if isinstance(each, io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
