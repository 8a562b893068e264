// The canvas: as large as fits, and sharp.

// A whole number of screen pixels for each of the game's is worth this much of the room.
const SHARE_FOR_SHARPNESS = 0.85;

export const canvas = document.getElementById("canvas");
const stage = document.getElementById("stage");
let room = { width: 1, height: 1 };

export const size = () => room;

export function keepFitted() {
  new ResizeObserver(fit).observe(stage);
  new MutationObserver(fit).observe(canvas, { attributeFilter: ["width", "height"] });
  addEventListener("resize", fit); // Zooming the page changes the size of its pixels.
  fit();
  const button = document.getElementById("fullscreen");
  button.hidden = !document.fullscreenEnabled;
  button.onclick = () => {
    button.blur(); // Or Space would press it again.
    toggleFullscreen();
  };
}

export function toggleFullscreen() {
  const change = document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen?.();
  change?.catch(() => {}); // Refused, as it is without a recent click or key.
}

function fit() {
  room = { width: stage.clientWidth || 1, height: stage.clientHeight || 1 };
  if (!canvas.width || !canvas.height) return;
  const [width, height] = [room.width * devicePixelRatio, room.height * devicePixelRatio];
  const most = Math.min(width / canvas.width, height / canvas.height);
  const fillsPage = canvas.width === room.width && canvas.height === room.height;
  const isWhole = !fillsPage && Math.floor(most) >= most * SHARE_FOR_SHARPNESS;
  const scale = isWhole ? Math.floor(most) : most;
  const css = (pixels) => `${Math.floor(pixels + 1e-6) / devicePixelRatio}px`;
  Object.assign(canvas.style, {
    width: css(canvas.width * scale),
    height: css(canvas.height * scale),
    left: css((width - canvas.width * scale) / 2),
    top: css((height - canvas.height * scale) / 2),
    imageRendering: scale < 1 ? "auto" : "pixelated",
  });
}
