// A game made on Windows or macOS may name its files in any letter case, and on Windows with
// backslashes. Here a path that finds nothing is tried again in the spelling of the game's files.

const NO_SUCH_FILE = 44; // Emscripten's ENOENT.

export function forgiveSpelling(FS) {
  for (const name of ["open", "stat"]) {
    const call = FS[name];
    FS[name] = (path, ...rest) => {
      try {
        return call.call(FS, path, ...rest);
      } catch (error) {
        const better = error.errno === NO_SUCH_FILE && typeof path === "string" && respelt(FS, path);
        if (!better) throw error;
        return call.call(FS, better, ...rest);
      }
    };
  }
}

function respelt(FS, path) {
  const whole = (path.startsWith("/") ? path : `${FS.cwd()}/${path}`).replaceAll("\\", "/");
  if (!whole.startsWith("/game/")) return undefined;
  const folded = (name) => name.normalize().toLowerCase();
  let found = "";
  for (const part of whole.split("/").filter(Boolean)) {
    const folder = FS.analyzePath(`${found}/`).object;
    const names = folder && FS.isDir(folder.mode) ? FS.readdir(`${found}/`) : [];
    const alike = names.includes(part) ? part : names.find((each) => folded(each) === folded(part));
    found += `/${alike ?? part}`;
  }
  return found;
}
