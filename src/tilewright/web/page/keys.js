// Which keys are the game's and which the browser's. SDL listens on the body, so these come first.

const SCROLLING = /^(Arrow|Page|Home|End)/;

const isPlaying = () => document.body.dataset.state === "playing";

// SDL would swallow full screen, the developer tools, reloading, the address bar and zooming.
function isBrowsers({ key, ctrlKey, metaKey, shiftKey }) {
  const isCommand = ctrlKey || metaKey;
  return key === "F11" || key === "F12" || (isCommand && (shiftKey ? /^[ijr]$/i : /^[rl+=0-]$/).test(key));
}

export function claimKeys() {
  for (const type of ["keydown", "keypress"]) {
    addEventListener(
      type,
      (event) => {
        if (!isPlaying() || isBrowsers(event)) {
          event.stopPropagation();
        } else if (type === "keypress" || SCROLLING.test(event.key)) {
          event.preventDefault(); // Space scrolls on `keypress`, which typing needs to happen.
        }
      },
      true,
    );
  }
  const stage = document.getElementById("stage");
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  // In a frame, as on itch.io, keys go to the outer page until this one has the focus.
  addEventListener("pointerdown", () => focus(), true);
  focus();
}
