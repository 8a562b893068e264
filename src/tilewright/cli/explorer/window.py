"""The window: keys and the mouse go in, the view and its panels come out."""

import time

import pygame

import tilewright.draw.pygame_ce  # noqa: F401 (refuses the other pygame)
from tilewright.cli.explorer.camera_rig import WALK_SPEED, CameraRig
from tilewright.cli.explorer.editor import LandscapeEditor
from tilewright.cli.explorer.inspector import describe_landscape
from tilewright.cli.explorer.snapshots import opening_camera, unused_name
from tilewright.cli.player.panels import Panels
from tilewright.errors import MapError, printable
from tilewright.formats.image_writer import save_picture
from tilewright.model.values import Cell, Pixel, Size
from tilewright.terrain import Kind, Landscape, TerrainView
from tilewright.terrain.generator import LANDSCAPES

KINDS = [Kind.BOULDER, Kind.TREE, Kind.ROBOT, Kind.TOWER, Kind.SENTRY, Kind.SENTINEL, Kind.MEANIE]
HELP = [
    "Drag or arrows: turn   Right drag or WASD: move   Wheel: zoom",
    "Click: stack   Right click: remove   + -: raise, lower",
    "F: stand on the tile   O: orbit   V: sight from the tile",
    "N, B: next, back   P: save a picture   Tab: panels",
]
ORBIT_DRAG = 0.3  # Degrees a pixel.
TURN_SPEED = 0.11  # Degrees a millisecond.
DRAG_PIXELS = 5  # A press that travels further is a drag, not a click.
NOTICE_MS = 3500
ROOM_FOR_BOTH = 960  # In a narrower window, a tile's details take the help's place.
SLOW_DRAW_MS = 18  # Past this, the view is drawn at half size while it moves.
_LIFTS = dict.fromkeys([pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS], 1)
_LIFTS |= dict.fromkeys([pygame.K_MINUS, pygame.K_KP_MINUS], -1)
_PAGES = {pygame.K_n: 1, pygame.K_PAGEDOWN: 1, pygame.K_b: -1, pygame.K_PAGEUP: -1}


class ExplorerWindow:
    """The window of `tilewright terrain`, and its event loop."""

    def __init__(self, land: Landscape, name: str, size: Size, first_person: bool = False) -> None:
        self.editor = LandscapeEditor(land, name)
        self.rig = CameraRig(
            land, opening_camera(land, size[0] / size[1], first_person), first_person
        )
        self.screen = pygame.display.set_mode(size, pygame.RESIZABLE)
        self.running, self.show_panels, self.kind = True, True, KINDS[0]
        self.pointer: Cell | None = None
        self.notice = ""
        self._notice_ms = self._draw_ms = self._travel = 0.0
        self._editors = {land.number: self.editor}  # Edited ones are kept while others are shown.
        self._populated = land.secret_code is not None
        self._panels = Panels()
        self._buttons: list[pygame.Rect] = []
        self._backdrop = self.screen.copy()
        self._shown: object = None
        self._name_window()

    def run(self) -> None:
        clock = pygame.Clock()
        try:
            while self.running:
                ms = min(clock.tick(60), 100)
                events = pygame.event.get()
                for event in events:
                    self.handle(event)
                changing = self.rig.moving or self._notice_ms > 0
                self.advance(ms)
                if events or changing or self.rig.moving or self._shown is None:
                    self.draw()
                    pygame.display.flip()
        finally:
            pygame.display.quit()

    @property
    def pointed(self) -> Cell | None:
        """The tile under the pointer."""
        if self.pointer is None or self._travel > DRAG_PIXELS:
            return None
        view = self.editor.view
        view.camera, view.size = self.rig.camera, self.screen.get_size()
        hit = view.pick(self.pointer)
        return hit.tile if hit else None

    def handle(self, event: pygame.Event) -> None:
        try:
            if event.type == pygame.QUIT:
                self.running = False
            elif event.type == pygame.KEYDOWN:
                self._press(event.key)
            elif event.type == pygame.MOUSEWHEEL:
                self.rig.zoom(event.precise_y)
            elif event.type == pygame.MOUSEMOTION:
                self.pointer = event.pos
                self._drag(event.rel, event.buttons)
            elif event.type == pygame.MOUSEBUTTONUP and event.button <= pygame.BUTTON_RIGHT:
                self.pointer, travel, self._travel = event.pos, self._travel, 0
                if travel <= DRAG_PIXELS:
                    self._click(event.pos, event.button)
            elif event.type == pygame.WINDOWLEAVE:
                self.pointer = None
        except MapError as refusal:
            self._tell(f"{refusal.cause[:1].upper()}{refusal.cause[1:]}. {refusal.remedy}")

    def advance(self, ms: float) -> None:
        keys, rig = pygame.key.get_pressed(), self.rig
        right, ahead = keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_w] - keys[pygame.K_s]
        if right or ahead:
            step = WALK_SPEED * ms * (1 + rig.goal.distance / 16)
            step *= 3 if pygame.key.get_mods() & pygame.KMOD_SHIFT else 1
            rig.slide(right * step, ahead * step)
        right = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
        up = keys[pygame.K_UP] - keys[pygame.K_DOWN]
        if right or up:
            step = TURN_SPEED * ms * (1 if rig.first_person else -1)
            rig.turn(right * step, up * step)
        rig.advance(ms)
        self._notice_ms -= ms

    def draw(self) -> None:
        pointed = self.pointed
        self._draw_view(pointed)
        self.screen.blit(self._backdrop, (0, 0))
        self._buttons = []
        if self._notice_ms > 0:
            self._panels.draw(self.screen, [self.notice], "midtop")
        if self.show_panels:
            self._draw_panels(pointed)

    def _draw_view(self, pointed: Cell | None) -> None:
        """Only when it would look different."""
        editor, size, camera = self.editor, self.screen.get_size(), self.rig.camera
        rough = self.rig.moving and self._draw_ms > SLOW_DRAW_MS
        showing = (
            editor,
            editor.land.revision,
            editor.watcher,
            camera,
            size,
            pointed,
            self.kind,
            rough,
        )
        if showing == self._shown:
            return
        if self._backdrop.get_size() != size:
            self._backdrop = self.screen.copy()
        self._shown, editor.view.camera = showing, camera
        editor.mark(pointed, self.kind)
        if rough:
            half = pygame.Surface((size[0] // 2 + 1, size[1] // 2 + 1), 0, self._backdrop)
            editor.view.draw(half)
            pygame.transform.scale(half, size, self._backdrop)
        else:
            start = time.perf_counter()
            editor.view.draw(self._backdrop)
            # A running mean, so that the relighting after one edit does not count as slowness.
            self._draw_ms += ((time.perf_counter() - start) * 1000 - self._draw_ms) / 5

    def _draw_panels(self, pointed: Cell | None) -> None:
        screen, panels, editor = self.screen, self._panels, self.editor
        panels.draw(screen, describe_landscape(editor.land, editor.name), "topleft", dim=[1, 2])
        choices = [f"{n}  {kind.label}" for n, kind in enumerate(KINDS, 1)]
        others = [i for i, kind in enumerate(KINDS) if kind is not self.kind]
        self._buttons = panels.draw(screen, choices, "topright", others)
        if pointed:
            panels.draw(screen, editor.describe(pointed)[:12], "bottomleft")
        if not pointed or screen.get_width() >= ROOM_FOR_BOTH:
            panels.draw(screen, HELP, "bottomright", dim=range(len(HELP)))

    def _drag(self, by: Cell, buttons: tuple[int, ...]) -> None:
        self._travel = self._travel + abs(by[0]) + abs(by[1]) if any(buttons) else 0
        if self._travel <= DRAG_PIXELS:
            return
        rig, height = self.rig, self.screen.get_height()
        if rig.first_person:
            rig.turn(by[0] * 2 * rig.goal.fov / height, -by[1] * 2 * rig.goal.fov / height)
        elif buttons[0]:
            rig.turn(by[0] * ORBIT_DRAG, -by[1] * ORBIT_DRAG)
        else:
            tiles = rig.goal.distance / rig.camera.focal_length(height)  # To a pixel, at the pivot.
            rig.slide(-by[0] * tiles, by[1] * 1.6 * tiles)

    def _click(self, at: Pixel, button: int) -> None:
        for place, kind in zip(self._buttons, KINDS, strict=False):
            if place.collidepoint(at):
                self.kind = kind
                return
        if (tile := self.pointed) and button == pygame.BUTTON_LEFT:
            self.editor.land.place(self.kind, *tile)
        elif tile and button == pygame.BUTTON_RIGHT:
            self.editor.land.remove(*tile)

    def _press(self, key: int) -> None:
        editor, tile, (width, height) = self.editor, self.pointed, self.screen.get_size()
        if key in (pygame.K_ESCAPE, pygame.K_q):
            self.running = False
        elif key == pygame.K_TAB:
            self.show_panels = not self.show_panels
        elif 0 <= key - pygame.K_1 < len(KINDS):
            self.kind = KINDS[key - pygame.K_1]
        elif key == pygame.K_f and tile:
            self.rig.stand_on(tile)
        elif key == pygame.K_f:
            self.rig.fly_to(opening_camera(editor.land, width / height, True), first_person=True)
        elif key == pygame.K_o:
            self.rig.overlook(width / height)
        elif key == pygame.K_v:
            editor.watcher = None if tile == editor.watcher else tile
        elif key in _LIFTS and tile:
            editor.lift(tile, _LIFTS[key])
        elif key in _PAGES and editor.land.number is not None:
            self._show((editor.land.number + _PAGES[key]) % LANDSCAPES)
        elif key == pygame.K_p:
            path = unused_name(editor.name)
            save_picture(path, TerrainView(editor.land, self.rig.camera).picture((width, height)))
            self._tell(f"Wrote {path}")

    def _show(self, number: int) -> None:
        self._editors = {n: b for n, b in self._editors.items() if b.land.revision}
        if number not in self._editors:
            land = Landscape.generate(number, self._populated)
            self._editors[number] = LandscapeEditor(land, f"{number:04}")
        self.editor = self._editors[number]
        self.rig.land = self.editor.land
        self._name_window()

    def _name_window(self) -> None:
        pygame.display.set_caption(f"Landscape {printable(self.editor.name)} - tilewright")

    def _tell(self, notice: str) -> None:
        self.notice, self._notice_ms = notice, NOTICE_MS
