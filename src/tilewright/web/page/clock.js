// Time, and every way in which Python waits. All of it stands still while the tab is hidden.

const SHORTEST_TIMER_MS = 1;
const LONGEST_FRAME_MS = 250;
const CLOSING_MS = 1500; // How long a game may take to quit.

let hiddenSince = document.hidden ? performance.now() : undefined;
let hiddenMs = 0;
let closingSince;
let turnBegan = performance.now(); // When the browser last had control.
let latestFrame = 0;
let intervals = [1000 / 60];
let callbacksHeld = 0;
const pending = new Set(); // Every wake-up that has not happened yet.
const onNextFrame = [];
const onShown = [];
const onReleased = [];

export const now = () => (hiddenSince ?? performance.now()) - hiddenMs;
export const frameTime = () => (isClosing() ? Infinity : latestFrame);
export const isClosing = () => closingSince !== undefined;

// The usual interval. A busy page misses frames, so the longer ones do not count.
export function refreshMs() {
  const sorted = [...intervals].sort((a, b) => a - b);
  const short = sorted[sorted.length >> 2];
  const usual = sorted.filter((each) => Math.abs(each - short) < short / 4);
  return usual.reduce((a, b) => a + b) / usual.length;
}

// With no time given, it is called at the screen's next frame.
export function callAfter(callback, ms) {
  wakeBy(callback, (wake) => (ms === undefined ? onNextFrame.push(wake) : after(ms, wake)));
}

// Runs one of asyncio's callbacks, but not while the game is in a plain call that waits.
export function schedule(callback, ms) {
  const run = () => (callbacksHeld ? onReleased.push(() => schedule(callback, 0)) : callback());
  // A long timer is part of the game's rules, and must not go off early as the page closes.
  ms > LONGEST_FRAME_MS ? after(ms, () => callAfter(run, 0)) : callAfter(run, ms);
}

export function holdCallbacks(held) {
  callbacksHeld += held ? 1 : -1;
  if (!callbacksHeld) runAll(onReleased);
}

// The page is going, and only microtasks will still run. So every wait ends in one.
export function close() {
  closingSince = performance.now();
  hiddenMs = closingSince - now();
  hiddenSince = undefined;
  for (const wake of [...pending]) queueMicrotask(wake);
}

// Python reads item 0 of its interrupt buffer every few instructions, and raises that signal.
export function watchdog(signal, ms) {
  let reads = 0;
  turnBegan = performance.now();
  return {
    get 0() {
      if (++reads % 64 || performance.now() - turnBegan < ms) return 0;
      turnBegan = performance.now();
      return signal;
    },
    set 0(_) {},
  };
}

function wakeBy(callback, arrange) {
  const wake = () => {
    if (!pending.delete(wake)) return;
    turnBegan = performance.now();
    callback();
  };
  pending.add(wake);
  if (!isClosing()) arrange(wake);
  else if (performance.now() - closingSince < CLOSING_MS) queueMicrotask(wake);
}

// A message comes at once, where a timer of no length may take 4 ms.
const channel = new MessageChannel();
const onMessage = [];
channel.port1.onmessage = () => onMessage.shift()();

function after(ms, wake) {
  // A game may load in a hidden tab, but it does not play there.
  const isPaused = () => document.hidden && document.body.dataset.state === "playing";
  const whenShown = () => (isPaused() ? onShown.push(wake) : wake());
  if (ms >= SHORTEST_TIMER_MS) {
    setTimeout(whenShown, Math.ceil(ms));
  } else {
    onMessage.push(whenShown);
    channel.port2.postMessage(null);
  }
}

function runAll(callbacks) {
  for (const callback of callbacks.splice(0)) callback();
}

function onFrame(time) {
  requestAnimationFrame(onFrame);
  if (document.hidden) return;
  const interval = time - hiddenMs - latestFrame;
  if (interval > 0) intervals = [...intervals.slice(-31), interval];
  latestFrame = time - hiddenMs;
  turnBegan = performance.now();
  runAll(onNextFrame);
}
requestAnimationFrame(onFrame);

document.addEventListener("visibilitychange", () => {
  if (isClosing()) return;
  hiddenMs = performance.now() - now();
  hiddenSince = document.hidden ? performance.now() : undefined;
  if (!document.hidden) runAll(onShown);
});
