// Loads Python and the game, runs it, and says how it ended.

import * as clock from "./clock.js";
import { claimKeys } from "./keys.js";
import { loadPython } from "./loading.js";
import * as panel from "./panel.js";
import { Saves } from "./saves.js";
import * as screen from "./screen.js";
import { forgiveSpelling } from "./spelling.js";
import { offerTouchControls } from "./touch.js";

const settings = JSON.parse(document.getElementById("settings").textContent);

// What Python may ask of the page: `Page` in tilewright/web/browser/page.py.
function pageFor(pyodide) {
  return {
    now: clock.now,
    refresh_ms: clock.refreshMs,
    frame_time: clock.frameTime,
    call_after: clock.callAfter,
    is_closing: clock.isClosing,
    schedule: clock.schedule,
    hold_callbacks: clock.holdCallbacks,
    watch: (signal, ms) => pyodide.setInterruptBuffer(clock.watchdog(signal, ms)),
    show_picture: panel.showPicture,
    set_title: (title) => void (document.title = title),
    width: () => screen.size().width,
    height: () => screen.size().height,
    toggle_fullscreen: screen.toggleFullscreen,
  };
}

// Browsers allow sound only after a click or a key. It pauses and ends with the game.
function updateSound(pyodide) {
  const audio = pyodide._module.SDL2?.audioContext;
  const isHeard = !document.hidden && ["loading", "playing"].includes(document.body.dataset.state);
  if (audio && audio.state !== "closed") isHeard ? audio.resume() : audio.suspend();
}

async function play() {
  const hasJspi = "Suspending" in WebAssembly;
  if (settings.needsJspi && !hasJspi) return panel.showEnd("unsupported");

  const [saves, pyodide] = await Promise.all([
    Saves.open(settings, panel.showNotice),
    loadPython(settings, panel.showProgress),
  ]);
  globalThis.pyodide = pyodide; // For the browser's console.
  saves.attach(pyodide.FS);
  forgiveSpelling(pyodide.FS);
  pyodide.canvas.setCanvas2D(screen.canvas);
  pyodide._api.on_fatal = (error) => panel.showEnd("failed", String(error));
  pyodide._api.scheduleCallback = clock.schedule; // Each step of a task passes through it.
  for (const type of ["pointerup", "keydown", "visibilitychange"]) {
    addEventListener(type, () => updateSound(pyodide), true);
  }
  addEventListener("pagehide", () => {
    saves.close();
    clock.close();
  });

  const { launch } = pyodide.pyimport("tilewright.web.browser.launch");
  const ending = await launch(pageFor(pyodide), settings.script, settings.folder, settings.title);
  pyodide.setInterruptBuffer(undefined);
  clock.holdCallbacks(true); // Tasks that the game left running.
  panel.showEnd(...ending.toJs());
  updateSound(pyodide);
}

// The game was told to quit as the page was left, so one that the Back button revives starts anew.
addEventListener("pageshow", (event) => event.persisted && location.reload());
screen.keepFitted();
claimKeys();
offerTouchControls();
play().catch((error) => panel.showEnd("unloaded", error.message ?? String(error)));
