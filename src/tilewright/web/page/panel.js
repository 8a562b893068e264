// All that the page says. Text goes in by `textContent`, so none of it can become markup.

const element = (id) => document.getElementById(id);

const ENDINGS = {
  ended: "The game has ended.",
  failed: "The game stopped with an error.",
  unloaded: "The game could not be loaded.",
  unsupported:
    "This browser cannot run the game. It needs WebAssembly's JavaScript Promise Integration " +
    "(JSPI): Chrome or Edge 137, Firefox 153, Safari 27, or later.",
};

export function showProgress(done, total) {
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  if (document.body.dataset.state !== "loading") return;
  if (done < total) {
    Object.assign(element("progress"), { max: total, value: done });
    element("message").textContent = `Loading… ${megabytes(done)} of ${megabytes(total)} MB`;
  } else {
    element("progress").removeAttribute("value");
    element("message").textContent = "Starting…";
  }
}

export function showPicture() {
  if (document.body.dataset.state === "loading" && element("canvas").width) {
    document.body.dataset.state = "playing";
    performance.mark("first frame");
  }
  return document.body.dataset.state === "playing";
}

export function showEnd(state, details = "") {
  document.body.dataset.state = state;
  element("message").textContent = ENDINGS[state];
  element("progress").hidden = true;
  Object.assign(element("details"), { textContent: details, hidden: !details });
  element("details").scrollTop = element("details").scrollHeight;
  Object.assign(element("again"), {
    hidden: state === "unsupported",
    onclick: () => location.reload(),
  });
  if (details) console.error(details);
}

export function showNotice(text) {
  const notice = element("notice");
  if (notice.textContent === text) return;
  Object.assign(notice, { textContent: text, hidden: false, onclick: () => (notice.hidden = true) });
}
