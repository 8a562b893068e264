// node install.mjs RUNTIME WHEEL CODE: install the wheel with micropip, then run the code.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, wheel, code] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const packages = ["micropip", "cffi", "lxml", "msgspec", "numpy", "pillow"];
const pyodide = await loadPyodide({ packages, stdout: () => {} });
pyodide.setStdout();

const copy = `/tmp/${basename(wheel)}`;
pyodide.FS.writeFile(copy, readFileSync(wheel));
// Its other requirements would come from the network.
await pyodide.runPythonAsync(`import micropip; await micropip.install("emfs:${copy}", deps=False)`);
pyodide.runPython(code);
