// A direction pad and two buttons. They press keys, so they serve any game.

const KEYS = {
  ArrowLeft: { key: "ArrowLeft", keyCode: 37 },
  ArrowUp: { key: "ArrowUp", keyCode: 38 },
  ArrowRight: { key: "ArrowRight", keyCode: 39 },
  ArrowDown: { key: "ArrowDown", keyCode: 40 },
  Space: { key: " ", keyCode: 32 },
  KeyE: { key: "e", keyCode: 69 },
};
const DEAD_ZONE = 0.2; // Of the pad's radius.
const DIAGONAL = Math.sin(Math.PI / 8); // Eight equal sectors.

const controls = document.getElementById("touch");
const fingers = new Map(); // The keys that each holds.
let held = new Set();

export function offerTouchControls() {
  const button = document.getElementById("touch-switch");
  const offer = () => {
    if (button.hidden) show(true);
    button.hidden = false;
  };
  button.onclick = () => {
    button.blur();
    show(controls.hidden);
  };
  if (matchMedia("(pointer: coarse)").matches) offer();
  addEventListener("pointerup", (event) => event.pointerType === "touch" && offer(), true);

  follow(document.getElementById("pad"), directionsAt);
  for (const each of document.querySelectorAll("#buttons span")) {
    follow(each, () => [each.dataset.key]);
  }
  controls.addEventListener("contextmenu", (event) => event.preventDefault());
}

function show(shown) {
  controls.hidden = !shown;
  document.body.classList.toggle("touch", shown);
}

function directionsAt({ clientX, clientY, currentTarget }) {
  const box = currentTarget.getBoundingClientRect();
  const x = (2 * (clientX - box.left)) / box.width - 1;
  const y = (2 * (clientY - box.top)) / box.height - 1;
  const reach = Math.hypot(x, y);
  const pushes = { ArrowLeft: -x, ArrowRight: x, ArrowUp: -y, ArrowDown: y };
  return Object.keys(pushes).filter((key) => reach > DEAD_ZONE && pushes[key] > reach * DIAGONAL);
}

function follow(element, keysAt) {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    hold(event.pointerId, keysAt(event));
  });
  element.addEventListener("pointermove", (event) => {
    if (fingers.get(event.pointerId)?.isDown) hold(event.pointerId, keysAt(event));
  });
  element.addEventListener("lostpointercapture", ({ pointerId }) => {
    // A tap may be over between two frames, so it lasts until the game has had one.
    const finger = fingers.get(pointerId);
    if (!finger) return;
    finger.isDown = false;
    const release = () => fingers.get(pointerId) === finger && hold(pointerId, undefined);
    requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(release)));
  });
}

function hold(finger, keys) {
  if (keys) fingers.set(finger, { keys, isDown: true });
  else fingers.delete(finger);
  const before = held;
  held = new Set([...fingers.values()].flatMap((each) => each.keys));
  for (const [code, { key, keyCode }] of Object.entries(KEYS)) {
    if (held.has(code) === before.has(code)) continue;
    controls.querySelector(`[data-key="${code}"]`).classList.toggle("held", held.has(code));
    const type = held.has(code) ? "keydown" : "keyup";
    document.body.dispatchEvent(new KeyboardEvent(type, { code, key, keyCode, bubbles: true }));
  }
}
