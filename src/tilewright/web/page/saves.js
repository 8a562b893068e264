// Keeps whatever the game writes in IndexedDB, and lays it over the game's files at the next start.
//
// A record is { format, name, kind, data, modified, shipped, stored }:
//   name     the path: from the game's folder if it is among the game's files, otherwise absolute
//   kind     "file", "folder", or "gone" for one of the game's own that was deleted
//   shipped  the checksum of the file that is gone, so that an upload that changes it brings it back
//   stored   when the record was made, which settles between the database and the journal

const FORMAT = 1;
const MOUNT = "/game";
const NOT_KEPT = /^\/(tmp|dev|proc|lib|usr)(\/|$)|\/__pycache__(\/|$)/;
const SETTLING_MS = 200;
const UNAVAILABLE = "This browser is blocking storage, so saves will be lost when you leave.";
const FULL = "The browser's storage refused a save, so it will be lost when you leave.";

export class Saves {
  static async open(settings, warn) {
    const saves = new Saves(settings, warn);
    try {
      await saves.read();
    } catch (error) {
      console.warn(error);
      saves.database = undefined;
    }
    return saves;
  }

  constructor(settings, warn) {
    this.settings = settings;
    this.warn = warn;
    this.records = new Map();
    this.unconfirmed = new Map(); // Records that the database may not have yet.
    this.changed = new Set();
    this.isClosing = false;
  }

  async read() {
    this.name = storeName(this.settings);
    const opening = indexedDB.open(this.name, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "name" });
    this.database = await finished(opening);
    const all = await finished(this.database.transaction("files").objectStore("files").getAll());
    for (const record of all) this.records.set(record.name, record);
    const isNewer = (record) => !(this.records.get(record.name)?.stored > record.stored);
    this.store(readJournal(this.name).filter(isNewer));
  }

  // Restores the saved files, and from then on keeps every change.
  attach(FS) {
    this.FS = FS;
    this.checksums = JSON.parse(FS.readFile("/tmp/checksums.json", { encoding: "utf8" }));
    for (const name of [...this.records.keys()].sort()) this.restore(this.records.get(name));
    watchWrites(FS, (path) => this.noteChange(path));
    // A phone may end a hidden page with no further notice.
    document.addEventListener("visibilitychange", () => document.hidden && this.flush());
  }

  close() {
    this.isClosing = true;
    this.flush();
  }

  restore(record) {
    const { FS } = this;
    const path = this.pathOf(record.name);
    try {
      if (record.kind === "folder") {
        FS.mkdirTree(path);
      } else if (record.kind === "file") {
        FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        FS.writeFile(path, record.data);
        FS.utime(path, record.modified, record.modified);
      } else if (record.kind === "gone" && record.shipped === this.checksums[path]) {
        FS.unlink(path);
      }
    } catch (error) {
      console.warn(`The upload has no place for the saved ${path}`, error);
    }
  }

  noteChange(path) {
    if (NOT_KEPT.test(path)) return;
    if (!this.changed.size) {
      const flush = () => this.flush();
      this.isClosing ? queueMicrotask(flush) : setTimeout(flush, SETTLING_MS);
    }
    this.changed.add(path);
  }

  flush() {
    const records = [...this.changed].map((path) => this.recordOf(path));
    this.changed.clear();
    if (!this.database) return records.length && this.warn(UNAVAILABLE);
    this.store(records);
    if (this.isClosing || document.hidden) writeJournal(this.name, [...this.unconfirmed.values()]);
  }

  // One with no kind says that there is nothing to keep under that name.
  recordOf(path) {
    const { FS } = this;
    const name = this.nameOf(path);
    const status = FS.analyzePath(path).exists && FS.stat(path);
    if (status && FS.isDir(status.mode)) return { name, kind: "folder" };
    if (status && FS.isFile(status.mode)) {
      return { name, kind: "file", data: FS.readFile(path), modified: +status.mtime };
    }
    return { name, kind: this.checksums[path] && "gone", shipped: this.checksums[path] };
  }

  store(changes) {
    if (!changes.length) return;
    const records = changes.map((each) => ({ ...each, format: FORMAT, stored: Date.now() }));
    for (const record of records) {
      this.records.set(record.name, record);
      this.unconfirmed.set(record.name, record);
    }
    try {
      const transaction = this.database.transaction("files", "readwrite");
      const files = transaction.objectStore("files");
      for (const record of records) record.kind ? files.put(record) : files.delete(record.name);
      transaction.onabort = () => this.warn(FULL);
      transaction.oncomplete = () => {
        for (const record of records) {
          if (this.unconfirmed.get(record.name) === record) this.unconfirmed.delete(record.name);
        }
        if (!this.unconfirmed.size) writeJournal(this.name, []);
      };
      transaction.commit?.();
    } catch (error) {
      console.warn(error);
      this.warn(FULL);
    }
  }

  // The game's folder moves within the mount when a map comes to need a file from above it.
  nameOf(path) {
    if (!`${path}/`.startsWith(`${MOUNT}/`)) return path;
    const [from, to] = [this.settings.folder.split("/"), path.split("/")];
    while (from.length && from[0] === to[0]) from.shift(), to.shift();
    return [".", ...from.map(() => ".."), ...to].join("/");
  }

  pathOf(name) {
    if (name.startsWith("/")) return name;
    const parts = this.settings.folder.split("/");
    for (const part of name.split("/").slice(1)) part === ".." ? parts.pop() : parts.push(part);
    return parts.join("/");
  }
}

// Games share an origin on itch.io, where each upload also has a new address. So saves go by the
// game's id. If its author loses that, the same address and title still lead to them.
function storeName({ id, idIsChosen, title }) {
  const address = `tilewright-address:${location.pathname.replace(/index\.html$/, "")}:${title}`;
  try {
    id = (!idIsChosen && localStorage.getItem(address)) || id;
    localStorage.setItem(address, id);
  } catch {} // Blocked or full.
  return `tilewright:${id}`;
}

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// A closing page may not finish a transaction, but localStorage is written at once.
function writeJournal(name, records) {
  const text = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  try {
    localStorage.removeItem(name);
    const entries = records.map((each) => ({ ...each, data: each.data && text(each.data) }));
    if (entries.length) localStorage.setItem(name, JSON.stringify(entries));
  } catch {} // Too large for it, so the transaction has to do.
}

function readJournal(name) {
  const bytes = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
  try {
    const entries = JSON.parse(localStorage.getItem(name) ?? "[]");
    return entries.map((each) => ({ ...each, data: bytes(each.data ?? "") }));
  } catch {
    return [];
  }
}

// Calls back with each path that Emscripten's file system changes.
function watchWrites(FS, onChange) {
  const node = (path) => FS.lookupPath(path).node;
  const pathsUnder = (each) => [
    FS.getPath(each),
    ...(FS.isDir(each.mode) ? Object.values(each.contents).flatMap(pathsUnder) : []),
  ];
  const wrap = (name, before, after) => {
    const call = FS[name];
    FS[name] = (...given) => {
      const old = before(...given);
      const result = call.apply(FS, given);
      for (const path of [...old, ...after(...given)]) onChange(path);
      return result;
    };
  };
  const none = () => [];
  const at = (path) => pathsUnder(node(path));
  const ofStream = (stream) => (FS.isFile(stream.node.mode) ? [FS.getPath(stream.node)] : []);
  wrap("write", none, ofStream);
  wrap("msync", none, ofStream);
  wrap("doTruncate", none, (_, each) => [FS.getPath(each)]);
  wrap("mknod", none, at);
  wrap("unlink", at, none);
  wrap("rmdir", at, none);
  wrap("rename", at, (_, path) => at(path));
}
