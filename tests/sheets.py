"""A sheet whose tiles can be told apart in a picture, and small files that use it."""

import struct

import numpy as np
import PIL.Image

import tilewright as tw

SIDE = 4


def sheet_pixels(count=8, columns=4):
    """Red and green give the tile's number. Blue is set in its top left pixel alone."""
    tiles = np.zeros((count, SIDE, SIDE, 4), np.uint8)
    tiles[..., 3], tiles[:, 0, 0, 2] = 255, 255
    tiles[..., 1], tiles[..., 0] = np.divmod(np.arange(count)[:, None, None], 256)
    return tiles.reshape(-1, columns, SIDE, SIDE, 4).swapaxes(1, 2).reshape(-1, columns * SIDE, 4)


def write_sheet(folder, count=8):
    PIL.Image.fromarray(sheet_pixels(count)).save(folder / "sheet.png")
    return {"sheet": folder / "sheet.png", "tile_size": SIDE}


def drawn(source, time_ms=0):
    """The number of the tile that shows in each cell, or -1."""
    pixels = tw.render(source, time_ms=time_ms)[1::SIDE, 1::SIDE].astype(int)
    return np.where(pixels[..., 3], pixels[..., 0] + 256 * pixels[..., 1], -1).tolist()


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def mage(*layers):
    height, width = np.shape(layers[0])
    return b"MAGE" + struct.pack(">HH", width, height) + np.array(layers, np.uint8).tobytes()


def tmx(layers, tiles="", image="sheet.png", count=8):
    return f"""<map orientation="orthogonal" width="3" height="1" tilewidth="4" tileheight="4">
<tileset firstgid="1" name="sheet" tilewidth="4" tileheight="4" tilecount="{count}" columns="4">
<image source="{image}"/>{tiles}</tileset>
{layers}</map>"""


def tmx_layer(name, cells, inside=""):
    data = f'<data encoding="csv">{cells}</data>'
    return f'<layer name="{name}" width="3" height="1">{inside}{data}</layer>\n'


KEEP = """format = 1
movement = "cell"

[player]
room = "hall"
cell = [2, 1]
bitmap = [24, 60, 126, 126, 126, 126, 60, 36]
attribute = 0x4A

[glyphs."."]
bitmap = [170, 85, 170, 85, 170, 85, 170, 85]
attribute = 0x08
on_use = "set_tile #"

[glyphs."#"]
bitmap = [17, 0, 68, 0, 17, 0, 68, 0]
attribute = 0x48

[rooms.gallery]
west = "hall"
map = '''
######
.....#
######
'''

[rooms.hall]
east = "gallery"
map = '''
#####
#....
#####
'''
"""
