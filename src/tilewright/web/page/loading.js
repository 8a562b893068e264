// Downloads Python, the packages and the game, all from this site, and unpacks them in memory.

// Chrome compiles no module of over 8 MB in a plain call, as `import` would need.
const LARGEST_IMPORT = 4e6;
const BLOCK = 512; // Of a tar file.

export async function loadPython(settings, showProgress) {
  const files = downloadAll(settings.downloads, showProgress);
  const [{ loadPyodide }, { default: createPyodideModule }, wasm, stdlib] = await Promise.all([
    import("./pyodide.js"),
    import("./pyodide.asm.js"),
    files.wasm,
    files.stdlib,
  ]);
  // Pyodide would only log this, and wait for ever.
  if (!("Suspending" in WebAssembly) && !WebAssembly.validate(wasm)) {
    throw new Error("This browser is too old for the WebAssembly that Python needs.");
  }
  const pyodide = await servingFromMemory(
    { "pyodide.asm.wasm": wasm, "python_stdlib.zip": stdlib },
    () =>
      loadPyodide({
        indexURL: new URL(".", import.meta.url).href,
        packageBaseUrl: new URL(".", import.meta.url).href, // Or it would be Pyodide's own site.
        lockFileContents: { info: settings.lockInfo, packages: {} },
        createPyodideModule,
        env: {
          PYGAME_HIDE_SUPPORT_PROMPT: "1",
          PYTHONDONTWRITEBYTECODE: "1",
          SDL_EMSCRIPTEN_KEYBOARD_ELEMENT: "body",
        },
      }),
  );
  const large = [];
  for (const archive of [await files.packages, await files.game]) {
    for (const { path, data } of entriesOf(archive)) {
      pyodide.FS.mkdirTree(data ? path.slice(0, path.lastIndexOf("/")) : path);
      if (data) pyodide.FS.writeFile(path, data, { canOwn: true });
      if (path.endsWith(".so") && data?.length > LARGEST_IMPORT) large.push(path);
    }
  }
  for (const path of large) await pyodide._api.loadDynlib(path);
  return pyodide;
}

// Gives a promise of each file's bytes. Python comes first, so that it starts while the rest load.
function downloadAll(downloads, showProgress) {
  const received = new Map();
  const sum = (numbers) => [...numbers].reduce((a, b) => a + b, 0);
  const total = sum(Object.values(downloads).map(({ size }) => size));
  const start = ({ url, size }, earlier = []) => {
    const onProgress = (bytes) => {
      received.set(url, Math.min(bytes, size));
      showProgress(sum(received.values()), total);
    };
    const arrived = Promise.allSettled(earlier).then(() => download(url, onProgress));
    const bytes = arrived.then(unpacked).catch((error) => {
      throw new Error(`${url}: ${error.message}`);
    });
    bytes.catch(() => {}); // It is reported when it is awaited.
    return { arrived, bytes };
  };
  const [wasm, stdlib] = [start(downloads.wasm), start(downloads.stdlib)];
  const later = (file) => start(file, [wasm.arrived, stdlib.arrived]).bytes;
  return {
    wasm: wasm.bytes,
    stdlib: stdlib.bytes,
    packages: later(downloads.packages),
    game: later(downloads.game),
  };
}

async function download(url, onProgress) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const reader = response.body.getReader();
  const pieces = [];
  for (let piece, bytes = 0; (piece = (await reader.read()).value); ) {
    pieces.push(piece);
    onProgress((bytes += piece.length));
  }
  onProgress(Infinity);
  return new Blob(pieces);
}

// Some hosts send a .gz file in such a way that the browser has unpacked it already.
async function unpacked(file) {
  const isPacked = new DataView(await file.slice(0, 2).arrayBuffer()).getUint16(0) === 0x1f8b;
  const stream = isPacked ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file;
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// Pyodide fetches its own files, with no progress and no way to hand them to it.
async function servingFromMemory(files, load) {
  const realFetch = globalThis.fetch;
  globalThis.fetch = async (url, options) => {
    const data = files[String(url).split("/").pop()];
    const headers = { "Content-Type": "application/wasm" };
    return data ? new Response(data, { headers }) : realFetch(url, options);
  };
  try {
    return await load();
  } finally {
    globalThis.fetch = realFetch;
  }
}

// The files and folders of a GNU tar file. A folder has no data.
function* entriesOf(tar) {
  const decoder = new TextDecoder();
  const text = (bytes) => decoder.decode(bytes).split("\0")[0];
  let longName;
  for (let at = 0; tar[at]; ) {
    const header = tar.subarray(at, (at += BLOCK));
    const size = parseInt(text(header.subarray(124, 136)), 8);
    const kind = String.fromCharCode(header[156]);
    const data = tar.subarray(at, at + size);
    at += Math.ceil(size / BLOCK) * BLOCK;
    if (kind === "L") {
      longName = text(data);
    } else {
      const path = `/${longName ?? text(header.subarray(0, 100))}`;
      yield { path, data: kind === "5" ? undefined : data };
      longName = undefined;
    }
  }
}
