"""Sites played in headless Chromium, from a plain web server.

The screenshots go to build/screenshots. No frame rate is asserted, as the machine may be busy.
"""

import functools
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent

import pytest
from PIL import Image

from tests.places import ROOT
from tests.wasm.runtime import RUNTIME, needs_runtime, update_kernel
from tests.web.browsing import FLAGS, Tab, serving
from tests.web.sites import write
from tilewright.cli import main
from tilewright.web import site

pytestmark = needs_runtime

PICTURES = ROOT / "build" / "screenshots"
PHONE = {"viewport": {"width": 844, "height": 390}, "has_touch": True, "is_mobile": True}
PACKED_ONCE = functools.lru_cache(8)(site._packed)  # Most of each site is the same.
NO_JSPI = "delete WebAssembly.Suspending; delete WebAssembly.promising;"
GAMEPADS = """
    const pad = (mapping, axes) =>
      ({ mapping, axes, buttons: Array.from({ length: 17 }, () => ({ pressed: false })) });
    window.pads = [null, pad("", [-1, -1]), pad("standard", [0.1, 0, 0, 0])];
    navigator.getGamepads = () => pads;
"""
KEY_LOG = """
    window.keyLog = [];
    const log = (event) => setTimeout(() => keyLog.push([event.code, event.defaultPrevented]));
    for (const type of ["keydown", "keypress"]) addEventListener(type, log, true);
"""
LOUDSPEAKER = """
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target) {
      connect.call(this, (window.meter = this.context.createAnalyser()));
      return connect.call(this, target);
    };
    window.loudness = () => {
      const samples = new Float32Array(meter.fftSize);
      meter.getFloatTimeDomainData(samples);
      return Math.max(...samples);
    };
"""


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on the path")
    update_kernel()
    PICTURES.mkdir(parents=True, exist_ok=True)
    with playwright.sync_playwright() as driver:
        yield (browser := driver.chromium.launch(executable_path=program, args=FLAGS))
        browser.close()


@pytest.fixture
def host(tmp_path, monkeypatch):
    """The address at which the folder `www` is served."""
    monkeypatch.chdir(tmp_path)
    with serving(tmp_path / "www") as url:
        yield url


@pytest.fixture
def publish(host, monkeypatch):
    """Bundles a game or a map, and gives its address."""
    monkeypatch.setattr(site, "_packed", PACKED_ONCE)

    def publish(game, *options, at="game"):
        assert main(["web", str(game), "-o", f"www/{at}", "--runtime", str(RUNTIME), *options]) == 0
        return f"{host}{at}/"

    return publish


@pytest.fixture
def new_tab(chromium, host):
    """Opens a tab in a new profile. Whatever a test does, nothing comes from another site."""
    tabs = []

    def new_tab(prelude="", **options):
        options.setdefault("viewport", {"width": 480, "height": 320})  # Small is cheap to draw.
        context = stack.enter_context(chromium.new_context(**options))
        context.add_init_script(prelude)
        tabs.append(Tab(context.new_page(), PICTURES))
        return tabs[-1]

    with ExitStack() as stack:
        yield new_tab
    for tab in tabs:
        assert tab.requests
        assert [url for url in tab.requests if not url.startswith(host)] == []
        assert tab.crashes == []


def script(text, folder="jam"):
    write(folder, {"game.py": dedent(text)})
    return f"{folder}/game.py"


def colours_in(picture):
    with Image.open(picture) as image:
        return len(image.getcolors(2**24))


def hide_for_a_while(tab):
    """The sound stops, and the game's clock with it."""
    hide = """Object.defineProperty(document, "hidden", {{ value: {}, configurable: true }});
              document.dispatchEvent(new Event("visibilitychange", {{ bubbles: true }}));"""
    tab.js(hide.format("true"))
    tab.wait(lambda: tab.js("meter.context.state") == "suspended")
    tab.frames(4)
    count = tab.python("len(ticks)")
    tab.page.wait_for_timeout(400)
    assert tab.python("len(ticks)") == count
    tab.js(hide.format("false"))
    tab.until(f"len(ticks) > {count}")
    tab.wait(lambda: tab.js("meter.context.state") == "running")


def test_the_starter_is_played_and_keeps_its_gem_across_a_reload(publish, new_tab):
    assert main(["new", "meadow"]) == 0
    # It saves as the tutorial has it: after the loop, which only closing the window ends.
    step = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").partition(". Save\n")[2]
    restoring, saving = re.findall(r"```py\n(.*?)```", step, re.DOTALL)[:2]
    source = Path("meadow/game.py").read_text(encoding="utf-8")
    url = publish(script(source.replace("\nwhile ", f"\n{restoring}while ") + saving, "meadow"))
    assert sum(path.stat().st_size for path in Path("www").glob("*/*.gz")) < 13.5e6

    tab = new_tab(GAMEPADS, viewport={"width": 1000, "height": 600})
    tab.open(url)
    box = tab.page.locator("#canvas").bounding_box()
    assert box == {"x": 20, "y": 30, "width": 960, "height": 540}  # Pixel for pixel.
    assert not tab.page.locator("#touch").is_visible()
    tab.picture("starter")
    while not 98 <= (y := tab.python("hero.rect.centery")) <= 110:  # The gem's row.
        tab.page.keyboard.press("ArrowUp" if y > 110 else "ArrowDown", delay=40)
        tab.frames(2)
    tab.hold("d", until="scene.flags['gems'] == 1")
    tab.until("not scene.tilemap.tile_layer('props')[11, 6]")
    tab.frames(3)
    place = tab.python("hero.rect")

    tab.open()
    assert tab.python("[scene.flags['gems'], hero.rect]") == [1, place]
    assert tab.python("not scene.tilemap.tile_layer('props')[11, 6]")
    assert colours_in(tab.picture("starter-reloaded")) > 20

    assert not any(tab.python("tw.read_controls()"))
    tab.js(
        "pads[2].axes[0] = -0.625; pads[2].buttons[0].pressed = pads[2].buttons[13].pressed = true"
    )
    assert tab.python("tw.read_controls()") == [0.5, 0, 0, 1, True, False]
    tab.until(f"hero.rect.top > {place[1]}")


def test_a_bare_map_is_played_by_touch_on_a_phone_without_jspi(publish, new_tab):
    tab = new_tab(NO_JSPI, device_scale_factor=2, **PHONE)
    tab.open(publish(ROOT / "src" / "tilewright" / "demo" / "harbour.tmx"))
    assert tab.page.title() == "harbour"
    finding = (
        "[each for each in __import__('gc').get_objects() if 'PageWindow' in type(each).__name__]"
    )
    tab.python(f"globals().update(window={finding}[0])")
    x, y = tab.python("window.game.hero.rect.topleft")
    tab.touch("[data-key=ArrowRight]")
    tab.until(f"window.game.hero.rect.left > {x + 16}")
    assert colours_in(tab.picture("map-on-a-phone")) > 20
    tab.touch()
    tab.page.set_viewport_size({"width": 390, "height": 844})
    tab.until("window.screen.get_width() == 390")
    tab.hold("ArrowDown", until=f"window.game.hero.rect.top > {y}")
    tab.picture("map-upright")


def test_the_platformer_is_played_by_keys_and_with_two_thumbs(publish, new_tab):
    tab = new_tab(**PHONE)
    tab.open(publish(ROOT / "examples" / "platformer.py", "--id", "platformer"))
    tab.until("hero.on_ground")
    x, y = tab.python("hero.rect.topleft")
    tab.hold("ArrowRight", until=f"hero.rect.left > {x + 8}")
    with tab.expecting("not hero.on_ground"):
        tab.page.keyboard.down("Space")
    tab.page.keyboard.up("Space")
    tab.until("hero.on_ground and not any(tw.read_controls())")
    x, y = tab.python("hero.rect.topleft")
    with tab.expecting(f"hero.rect.left < {x} and hero.rect.top < {y}"):
        tab.touch("[data-key=ArrowLeft]", "[data-key=Space]")
    assert tab.python("tw.read_controls() == tw.Controls.held('left', 'jump')")
    assert colours_in(tab.picture("platformer")) > 20
    tab.touch()
    tab.until("not any(tw.read_controls())")


def test_every_way_of_waiting_leaves_the_page_alive_and_an_error_is_text(publish, new_tab):
    game = """
        import array, time
        import pygame

        pygame.init()
        screen = pygame.display.set_mode((320, 180), pygame.SCALED | pygame.RESIZABLE, vsync=1)
        pygame.display.set_caption("<b>Waiting</b>")
        pygame.mixer.Sound(array.array("h", [9000] * 200 + [-9000] * 200)).play(-1)
        clock, ticks, typed, clicks, presses = pygame.time.Clock(), [], "", [], 0

        def loop(name, wait):
            global step, typed, presses
            step = name
            while True:
                for event in pygame.event.get():
                    if event.type == pygame.TEXTINPUT:
                        typed += event.text
                    elif event.type == pygame.MOUSEBUTTONDOWN:
                        clicks.append(event.pos)
                presses += pygame.key.get_just_pressed()[pygame.K_b]
                if pygame.key.get_just_pressed()[pygame.K_RETURN]:
                    return
                wait()

        loop("flip", pygame.display.flip)
        loop("update", lambda: pygame.display.update((0, 0, 8, 8)))
        loop("tick", lambda: ticks.append(clock.tick(20)))
        loop("sleep", lambda: time.sleep(0.02))
        loop("wait", lambda: pygame.time.wait(20))
        loop("nothing", lambda: None)
        step = "event.wait"
        while pygame.event.wait().type != pygame.KEYDOWN:
            pass
        pygame.time.set_timer(pygame.Event(pygame.USEREVENT, n=7), 10, loops=3)
        pygame.time.delay(60)
        timed = [event.n for event in pygame.event.get(pygame.USEREVENT)]
        while pygame.event.wait(10).type != pygame.NOEVENT:
            pass
        step = "spin"
        while step == "spin":
            pass
        raise ValueError("<img src=x> & more")
    """
    tab = new_tab(LOUDSPEAKER, viewport={"width": 640, "height": 400})
    tab.open(publish(script(game)))
    assert tab.js("[document.title, meter.context.state]") == ["<b>Waiting</b>", "suspended"]
    tab.page.mouse.click(200, 120)
    tab.wait(lambda: tab.js("loudness()") > 0.1)
    assert tab.python("clicks") == [[100, 50]]

    tab.js(KEY_LOG)
    for key in "Space", "ArrowDown", "PageDown", "a", "F12":
        tab.page.keyboard.press(key)
    tab.until("typed == ' a'")
    tab.wait(lambda: "F12" in dict(tab.js("keyLog")))
    assert [code for code, is_kept in dict(tab.js("keyLog")).items() if not is_kept] == ["F12"]

    for step in "flip", "update", "tick", "sleep", "wait", "nothing", "event.wait":
        tab.until(f"step == {step!r} and (step != 'tick' or len(ticks) > 8)")
        if step == "tick":
            hide_for_a_while(tab)
        for count in range(8 * (step == "nothing")):  # However it is suspended, no key is lost.
            tab.page.keyboard.press("b")
            tab.until(f"presses == {count + 1}")
        tab.page.keyboard.press("Enter")
    tab.until("step == 'spin'")
    assert tab.python("timed") == [7, 7, 7]
    assert tab.python("sum(ticks[2:]) / len(ticks[2:])") > 35  # Slower is allowed; faster is not.

    tab.page.click("#fullscreen")
    tab.wait(lambda: tab.js("document.fullscreenElement !== null"))
    tab.python("globals().update(step='end')")
    tab.wait(lambda: tab.state == "failed")
    assert tab.text("details").startswith('Traceback (most recent call last):\n  File "game.py"')
    assert tab.text("details").endswith("ValueError: <img src=x> & more\n")
    tab.picture("error")


@pytest.mark.parametrize("prelude", ["", NO_JSPI], ids=["jspi", "no-jspi"])
def test_pygbags_style_runs_with_or_without_jspi(publish, new_tab, prelude):
    game = """
        import asyncio, pathlib, sys
        import pygame

        screen, clock = pygame.display.set_mode((64, 64)), pygame.time.Clock()
        file, ticks, beats = pathlib.Path("visits.txt"), [], 0
        visits = int(file.read_text()) if file.exists() else 0

        async def beat():
            global beats
            while True:
                beats += await asyncio.sleep(0.01, 1)

        async def main():
            task = asyncio.create_task(beat())
            while not pygame.event.get(pygame.QUIT):
                while pygame.key.get_pressed()[pygame.K_f]:  # A loop that forgets to await.
                    pygame.display.flip()
                pygame.display.update()
                ticks.append(clock.tick(20))
                await asyncio.sleep(0)
            sys.exit()

        try:
            asyncio.run(main())
        finally:
            file.write_text(str(visits + 1))
    """
    tab = new_tab(prelude)
    tab.open(publish(script(game)))
    tab.until("len(ticks) > 8 and beats > 2")
    assert tab.python("sum(ticks[2:]) / len(ticks[2:])") > 35
    if prelude:
        tab.page.keyboard.down("f")
        tab.wait(lambda: tab.state == "unsupported")
    else:
        tab.open()
        assert tab.python("visits") == 1


def test_a_page_that_cannot_run_says_why(publish, new_tab):
    url = publish(script("while True: pass"))
    tab = new_tab(NO_JSPI)
    tab.open(url, state="unsupported")
    assert "This browser cannot run the game" in tab.text("message")
    assert not any(each.endswith(".gz") for each in tab.requests)
    tab.picture("no-jspi")

    next(Path("www").glob("*/python-*")).unlink()
    tab = new_tab()
    tab.open(url, state="unloaded")
    assert "404" in tab.text("details")


def test_saves_outlast_uploads_and_belong_to_one_game(publish, new_tab):
    game = """
        import os, pathlib, shutil

        def texts():
            files = [*pathlib.Path().rglob("*.txt*"), *pathlib.Path.home().rglob("*.txt")]
            return {path.name: path.read_text() for path in files}

        found, misspelt = texts(), os.path.exists(r"ART\\hero.png")
        if "made.txt" not in found:
            os.mkdir("draft")
            for name in "draft/made.txt", "level.txt", "options.txt", pathlib.Path.home() / "é.txt":
                pathlib.Path(name).write_text("player")
            shutil.move("draft", "slots")
            os.remove("intro.txt")
            open_file = open("unclosed.txt", "w")
            open_file.write("player")
    """
    long = f"{'long ' * 30}名.txt"
    shipped = dict.fromkeys(["level.txt", "options.txt", "intro.txt", "other.txt", long], "old")
    write("jam", shipped | {"Art/Hero.png": ""})
    tab = new_tab()
    tab.open(publish(script(game)), state="ended")
    assert tab.python("found") == shipped
    assert tab.python("misspelt")

    write("second", {"jam/intro.txt": "its own"})
    tab.open(publish(script(game, "second/jam"), at="second"), state="ended")
    assert tab.python("found") == {"intro.txt": "its own"}

    # As on itch.io, the new upload has a new address. The game has moved too.
    shutil.move("jam", "moved")
    write("moved", dict.fromkeys(["level.txt", "other.txt", "slots/made.txt"], "new"))
    tab.open(publish("moved/game.py", at="update"), state="ended")
    kept = ["made.txt", "options.txt", "level.txt", "é.txt", "unclosed.txt"]
    expected = dict.fromkeys(kept, "player") | {"other.txt": "new", long: "old"}
    assert tab.python("found") == expected

    # As on GitHub Pages, the address stays, so the id may be lost.
    Path("moved/tilewright.id").unlink()
    write("moved", {"intro.txt": "new"})
    tab.open(publish("moved/game.py", at="update"), state="ended")
    assert tab.python("found") == expected | {"intro.txt": "new"}
