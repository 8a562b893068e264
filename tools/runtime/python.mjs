// Run a Python module or script on Pyodide under node, as `python` would:
//
//     node tools/runtime/python.mjs RUNTIME [-m] PROGRAM [ARGUMENT...]
//
// It sees the working folder, the temporary one and those on PYTHONPATH, at their own paths.
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const PACKAGES = ["cffi", "lxml", "numpy", "pillow", "pygame-ce", "regex", "tomli-w"];

const [runtime, ...command] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const paths = (process.env.PYTHONPATH ?? "").split(delimiter).filter(Boolean).map((p) => resolve(p));

// Pyodide's own msgspec is too old for tilewright, so a newer wheel may lie beside it.
const msgspec = readdirSync(runtime).filter((name) => /^msgspec-.*\.whl$/.test(name)).sort().at(-1);
const packages = [...PACKAGES, resolve(runtime, msgspec)];

// SDL asks for these even with its dummy drivers.
globalThis.navigator ??= { userAgent: "Node.js" };
const env = { SDL_VIDEODRIVER: "dummy", SDL_AUDIODRIVER: "dummy", PYGAME_HIDE_SUPPORT_PROMPT: "1" };
const pyodide = await loadPyodide({ env, packages, stdout: () => {} });
pyodide.setStdout();

const mounted = [];
for (const folder of [process.cwd(), tmpdir(), ...paths].sort()) {
  if (mounted.some((outer) => `${folder}/`.startsWith(`${outer}/`))) continue;
  pyodide.mountNodeFS(folder, folder);
  mounted.push(folder);
}

const run = pyodide.runPython(`
import os, runpy, sys

def run(command, paths, folder):
    os.chdir(folder)
    sys.path[:0] = [folder, *paths]
    is_module = command[0] == "-m"
    sys.argv = list(command)[is_module:]
    try:
        (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        if end.code and not isinstance(end.code, int):
            raise
        return int(end.code or 0)
    finally:
        sys.stdout.flush()
    return 0

run`);
try {
  process.exitCode = run(command, paths, process.cwd());
} catch (error) {
  console.error(error.type ? error.message : error.stack);
  process.exitCode = 1;
}
