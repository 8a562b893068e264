"""Chromium on a served site, and a look inside the game that is running there."""

import functools
import http.server
import json
import threading
import time
from contextlib import contextmanager

# It has no reason to reach any host but the test's own server.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--autoplay-policy=document-user-activation-required",
    "--js-flags=--wasm-tiering-budget=500000000",  # Optimising costs more than a short visit gains.
    # These sample a few processes' allocations, and can walk off the end of a JSPI stack.
    "--disable-features=GwpAsanMalloc,GwpAsanPartitionAlloc,LightweightUafDetector,"
    "ExtremeLightweightUAFDetector,HeapProfilerReporting",
]
_LOOKOUT = """
def look(flip=pygame.display.flip):
    global seen
    seen = seen or bool({})
    if seen:
        pygame.display.flip = flip
    flip()
globals().update(seen=False)
pygame.display.flip = look
"""
PATIENCE_S = 120  # A busy machine is slow, and that is no fault.


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")  # Tests upload again within a second.
        super().end_headers()


@contextmanager
def serving(folder, handler=_Quiet):
    """Any plain web server will do. Gives its address."""
    handler = functools.partial(handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Tab:
    def __init__(self, page, pictures):
        self.page, self._pictures = page, pictures
        self._devtools = page.context.new_cdp_session(page)
        self.requests, self.crashes = [], []
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("crash", lambda _: page.close())  # Or `js` would wait for ever.
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.crashes.append(error.stack or error.message))

    def js(self, expression):
        """Unlike Playwright's own `evaluate`, this does not count as a click."""
        options = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        answer = self._devtools.send("Runtime.evaluate", options)
        assert "exceptionDetails" not in answer, answer["result"].get("description")
        return answer["result"].get("value")

    def python(self, expression):
        """The value of an expression among the game's own variables."""
        code = f"import json, sys; json.dumps(eval({expression!r}, vars(sys.modules['__main__'])))"
        return json.loads(self.js(f"pyodide.runPython({json.dumps(code)})"))

    @property
    def state(self):
        return self.js("document.body?.dataset.state")

    def text(self, id):
        return self.js(f"document.getElementById('{id}').textContent")

    def open(self, url=None, state="playing"):
        self.page.goto(url) if url else self.page.reload()
        self.wait(lambda: self.state != "loading", every_ms=250)
        assert self.state == state, (self.text("message"), self.text("details"))

    def wait(self, condition, every_ms=20, what="it"):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"{what} never happened"
            self.page.wait_for_timeout(every_ms)

    def frames(self, count):
        for _ in range(count):
            self.js("new Promise(requestAnimationFrame)")

    def until(self, expression):
        def holds():
            assert self.state == "playing", self.text("details")
            return self.python(f"bool({expression})")

        self.wait(holds, what=expression)

    @contextmanager
    def expecting(self, expression):
        """Waits for something that may last only a few frames, so the game itself looks for it."""
        self.python(f"exec({_LOOKOUT.format(expression)!r})")
        yield
        self.until("seen")

    def hold(self, key, until):
        self.page.keyboard.down(key)
        self.until(until)
        self.page.keyboard.up(key)

    def touch(self, *selectors):
        """Put a finger on each of these, and lift any others."""
        boxes = [self.page.locator(each).bounding_box() for each in selectors]
        points = [
            {"id": n, "x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
            for n, box in enumerate(boxes)
        ]
        kind = "touchStart" if points else "touchEnd"
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def picture(self, name):
        self.page.screenshot(path=self._pictures / f"{name}.png")
        return self._pictures / f"{name}.png"
