"""What the kernel's autotiling loops should give, worked out a cell at a time."""

import itertools
import math

import numpy as np

from tests.autotile.making import COLUMNS, POINTS, SIDE


def i32(number):
    return (int(number) + 2**31) % 2**32 - 2**31


def ldtk_random(seed, x, y, count):
    a = i32(seed + 374761393 * x + 668265263 * y)
    b = i32(float(a ^ a >> 13) * 1274126177.0)
    return (b ^ b >> 16) % count


def ldtk_noise(gradients, seed, x, y, octaves):
    def octave(seed, x, y):
        total = 0
        for i, j in itertools.product(*((math.floor(v), math.floor(v) + 1) for v in (x, y))):
            k = 1013 * seed + 1619 * (i % 50) + 31337 * (j % 50)
            gx, gy = gradients[(k ^ k >> 8) & 255]
            near = [1 - abs(x - i), 1 - abs(y - j)]
            weight = math.prod(6 * t**5 - 15 * t**4 + 10 * t**3 for t in near)
            total += weight * 2.12 * (gx * (x - i) + gy * (y - j))
        return total

    return sum(0.5**n * octave(seed + n, x * 2**n, y * 2**n) for n in range(octaves))


def _matches(rule, values, x, y, flip):
    size = rule["size"]
    for at, test in enumerate(rule["pattern"]):
        dx, dy = at % size - size // 2, at // size - size // 2
        column, row = x + dx * (-1 if flip & 1 else 1), y + dy * (-1 if flip & 2 else 1)
        inside = 0 <= row < len(values) and 0 <= column < len(values[0])
        value = values[row][column] if inside else rule.get("outOfBoundsValue")
        if test and value is None:
            return False
        if abs(test) == 1_000_001:
            holds = value != 0
        elif abs(test) >= 1000:
            holds = {1: 1, 2: 1, 3: 0}.get(value) == abs(test) // 1000 - 1
        else:
            holds = value == abs(test)
        if test and holds != (test > 0):
            return False
    return True


def _is_eligible(rule, seed, x, y, gradients):
    mod_x, mod_y = rule.get("xModulo", 1), rule.get("yModulo", 1)
    checker = rule.get("checker")
    across = x + y // mod_y % 2 if checker == "Horizontal" else x - rule.get("xOffset", 0)
    down = y + x // mod_x % 2 if checker == "Vertical" else y - rule.get("yOffset", 0)
    if across % mod_x or down % mod_y or not rule.get("active", True):
        return False
    if ldtk_random(seed + rule["uid"], x, y, 100) >= 100 * rule.get("chance", 1):
        return False
    scale, octaves = rule.get("perlinScale", 0.2), rule.get("perlinOctaves", 2)
    at = seed + rule.get("perlinSeed", 0), x * scale, y * scale
    return not rule.get("perlinActive") or ldtk_noise(gradients, *at, octaves) >= -1e-12


def auto_tiles(project, gradients, values=None, vetoed=(), seed=1234567):
    """A level's `autoLayerTiles`, as LDtk would save them."""
    layer, level = project["defs"]["layers"][1], project["levels"][0]
    version, side = tuple(map(int, project["jsonVersion"].split("."))), layer["gridSize"]
    opaque = project["defs"]["tilesets"][0]["cachedPixelData"]["opaqueTiles"]
    width = level["pxWid"] // side
    if values is None:
        values = np.reshape(level["layerInstances"][1]["intGridCsv"], (-1, width)).tolist()
    rules = [rule for group in layer["autoRuleGroups"] for rule in group["rules"]]
    made = {rule["uid"]: [] for rule in rules}

    def offset(rule, axis, places, place, jitter_seed, x, y):
        low, high = (rule.get(f"tileRandom{axis}{end}", 0) for end in ("Min", "Max"))
        stamp = place - min(places) - rule.get(f"pivot{axis}", 0) * (max(places) - min(places))
        stamp = int((stamp + layer.get(f"tilePivot{axis}", 0)) * side)
        jitter = low + ldtk_random(jitter_seed, x, y, high - low + 1)
        return stamp * (rule.get("tileMode") == "Stamp") + rule.get(f"tile{axis}Offset", 0) + jitter

    def place(rule, x, y, flip):
        own = seed + rule["uid"] + flip * (version >= (1, 3, 4))
        entry = rule["tileRectsIds"][ldtk_random(own, x, y, len(rule["tileRectsIds"]))]
        columns, rows = [n % COLUMNS for n in entry], [n // COLUMNS for n in entry]
        for tile, column, row in zip(entry, columns, rows, strict=True):
            dx = offset(rule, "X", columns, column, own, x, y) * (-1 if flip & 1 else 1)
            dy = offset(rule, "Y", rows, row, seed + rule["uid"] + 1, x, y)
            px = [x * side + dx, y * side + dy * (-1 if flip & 2 else 1)]
            made[rule["uid"]].append(
                {"px": px, "src": [column * SIDE, row * SIDE], "f": flip, "t": tile}
                | {"d": [rule["uid"], x + y * width], "a": rule.get("alpha", 1)}
            )
        moves = any(v for k, v in rule.items() if k.startswith("tile") and type(v) is int)
        is_opaque = any(opaque[tile : tile + 1] == "1" for tile in entry)
        return rule["breakOnMatch"] or (is_opaque and not moves and rule.get("alpha", 1) == 1)

    for y, x in np.ndindex(len(values), width):
        if layer.get("autoTilesKilledByOtherLayerUid") and (x, y) in vetoed:
            continue
        for rule in (each for each in rules if _is_eligible(each, seed, x, y, gradients)):
            allowed = rule.get("flipX", False) + 2 * rule.get("flipY", False)
            flips = [f for f in range(4) if not f & ~allowed and _matches(rule, values, x, y, f)]
            if rule["breakOnMatch"] or version < (1, 3, 0):
                flips = flips[:1]
            if True in [place(rule, x, y, flip) for flip in flips]:
                break
    return [tile for rule in reversed(rules) for tile in made[rule["uid"]]]


def points_of(grid, x, y):
    """Where a cell's eight points are in the picture, which is how cells come to share them."""
    if grid.orientation in ("staggered", "hexagonal"):
        (cx, cy), (across, down) = grid.center(x, y), grid.pitch
        corners = [(cx, cy - down), (cx + across, cy), (cx, cy + down), (cx - across, cy)]
    else:
        corners = grid.outline(x, y)
    points = []
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        points += [(round((x0 + x1) / 2, 3), round((y0 + y1) / 2, 3)), (round(x1, 3), round(y1, 3))]
    return points


def wang_id(tile, wang_set):
    colors = wang_set.tiles.get(tile.id, (0,) * 8) if tile else (0,) * 8
    for is_on, axis in zip(
        (tile.flip_diagonal, tile.flip_x, tile.flip_y) if tile else (), (6, 8, 4), strict=False
    ):
        if is_on:
            colors = tuple(colors[(axis - at) % 8] for at in range(8))
    return colors


def colors_at_points(layer, wang_set, area=None):
    """Every colour that any cell gives each point."""
    found, area = {}, area or layer.area
    for x, y in itertools.product(range(area.left, area.right), range(area.top, area.bottom)):
        colors, places = wang_id(layer[x, y], wang_set), points_of(layer.grid, x, y)
        for point in POINTS[wang_set.kind]:
            found.setdefault(places[point], set()).add(colors[point])
    return found


def can_be_tiled(grid, cells, ids, kind, bound):
    """Whether ids can go in all the cells so that they agree, and keep some points' colours."""
    if not cells:
        return True
    places = points_of(grid, *cells[0])
    for each in ids:
        own = {places[point]: each[point] for point in POINTS[kind]}
        fits = all(bound.get(place, color) == color for place, color in own.items())
        if fits and can_be_tiled(grid, cells[1:], ids, kind, bound | own):
            return True
    return False


def rewritten(cells, rules, in_order, border, no_overlap):
    """Automapping on one layer. A rule is its rows of input and of output."""
    cells = [list(row) for row in cells.split()]
    height, width = len(cells), len(cells[0])
    source = cells if in_order else [row.copy() for row in cells]

    def read(x, y):
        if border == "WrapBorder":
            return source[y % height][x % width]
        if border == "OverflowBorder":
            return source[min(max(y, 0), height - 1)][min(max(x, 0), width - 1)]
        return source[y][x] if 0 <= x < width and 0 <= y < height else "."

    def holds(wanted, found, used):
        special = {"?": True, "+": found != ".", "_": found == ".", "*": found not in used}
        return special.get(wanted, wanted == found)

    for inputs, outputs in rules:
        inputs, outputs, claimed = inputs.split(), outputs.split(), set()
        rows, columns = len(inputs), len(inputs[0])
        used = {"." if each == "_" else each for row in inputs for each in row if each not in "?+*"}
        ys = range(1 - rows, height) if border else range(height - rows + 1)
        xs = range(1 - columns, width) if border else range(width - columns + 1)
        box = list(np.ndindex(rows, columns))
        for y, x in itertools.product(ys, xs):
            if all(holds(inputs[j][i], read(x + i, y + j), used) for j, i in box):
                writes = {(x + i, y + j): outputs[j][i] for j, i in box if outputs[j][i] != "."}
                if border == "WrapBorder":
                    writes = {(i % width, j % height): each for (i, j), each in writes.items()}
                writes = {
                    k: v for k, v in writes.items() if 0 <= k[0] < width and 0 <= k[1] < height
                }
                if not (no_overlap and claimed & writes.keys()):
                    claimed |= writes.keys()
                    for (i, j), each in writes.items():
                        cells[j][i] = "." if each == "_" else each
    return " ".join(map("".join, cells))
