"""A farm. Arrows walk, Space changes the tool, E uses it, F5 saves and F9 loads."""

from pathlib import Path

import pygame

import tilewright as tw

TOOLS = {"hoe": "soil", "seeds": None, "spade": "water", "hammer": "fence", "rake": None}
DAY_MS = 3000

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 568)), pygame.Clock(), pygame.Font(size=30)
farm = tw.load(Path(__file__).parent / "farm" / "farm.toml")  # Its rules file names the terrains.
ground, crops = farm.tile_layer("map"), farm.add_tile_layer("crops")
glyphs = {tile.properties.get("glyph"): tile for tile in farm.tilesets[0]}
scene = tw.Scene(farm)
people = tw.load_tileset(Path(tw.__file__).parent / "demo" / "people.tsx")
hero = scene.spawn(people[0], at="start", size=(10, 6))
view, field, save = tw.View(scene, zoom=3), screen.subsurface(0, 0, 960, 528), Path("farm.save")


def grow() -> None:
    """A crop grows each day that there is water within three cells of it."""
    for (x, y), crop in list(crops):
        near = [(x + dx, y + dy) for dx in range(-3, 4) for dy in range(-3, 4)]
        if "next" in crop.properties and "water" in map(ground.terrain_at, near):
            crops[x, y] = glyphs[crop.properties["next"]]


while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms, pressed, day = clock.tick(60), pygame.key.get_just_pressed(), scene.time_ms // DAY_MS
    scene.flags["tool"] = (scene.flags["tool"] + pressed[pygame.K_SPACE]) % len(TOOLS)
    tool, (dx, dy) = list(TOOLS)[scene.flags["tool"]], hero.facing
    ahead = hero.center[0] + 22 * dx, hero.center[1] + 20 * dy  # Clear of the hero.
    cell = ground.cell_at(ahead)
    if pressed[pygame.K_e] and tool != "seeds":
        ground.paint(cell, TOOLS[tool])  # Its neighbours, collision and saves all follow.
        crops[cell] = None
    elif pressed[pygame.K_e] and ground.terrain_at(cell) == "soil" and not crops[cell]:
        crops[cell] = glyphs["1"]
    hero.steer(tw.read_controls(), ms)
    scene.update(ms)
    if scene.time_ms // DAY_MS > day:
        grow()
    if pressed[pygame.K_F5]:
        scene.save(save)
    if pressed[pygame.K_F9] and save.exists():
        scene.restore(save)

    view.draw(field)
    corners = [view.to_screen(corner) for corner in farm.grid.outline(*cell)]
    pygame.draw.lines(field, "#fff0d6", True, corners, 2)
    screen.fill("#2b1b38", (0, 528, 960, 40))
    status = f"Space: {tool}    E: use it    F5, F9: save, load    Crops need water near"
    status += f"    Pumpkins: {scene.flags['pumpkins']}"
    screen.blit(font.render(status, True, "#fff0d6"), (16, 538))
    pygame.display.flip()
