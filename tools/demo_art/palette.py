"""Colour ramps, dark to light. All lean to violet in shade and to gold in light, as at dusk."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def ramp(colours: str) -> Pixels:
    return np.array([list(bytes.fromhex(c.ljust(8, "f"))) for c in colours.split()], np.uint8)


GRASS = ramp("203c50 285654 356f54 438055 589458 94b862")
LEAF = ramp("1b2545 1c4150 245f50 3c824e 74a950 c8d470")
PINE = ramp("1b2545 1d3652 215259 2f7360 58996a a9c97e")
BLOSSOM = ramp("3d2149 73376a b04f7f e07893 f7a8a6 ffdcc4")
AMBER = ramp("3d2149 73334f ad4c48 dc7845 f5ab55 ffe08c")
ROCK = ramp("2b2143 453457 654867 8b5f70 b57f7a e0ad8c")
STONE = ramp("2b2143 4d4468 6f6384 94829a b9a3ab e3cbbd")
SAND = ramp("5a3d53 875a5e ad7a6a c7966f dab07f efd09c")
WATER = ramp("252c66 28468a 2d66a3 3a8db5 6cc0cb d2f3e8")
WOOD = ramp("2b1b38 4a2a3e 71414a 9b5e4e c48759 e8b878")
RED = ramp("3a1c3d 6b2848 9e3a4d cb554f ec8260 ffba84")
BLUE = ramp("23204a 2f3a73 3f5896 557db3 82a6cc dcc9cf")
PLASTER = ramp("4d3a5e 84648a b08d9f d6b3ae eed3bc fff0d6")
GLOW = ramp("a8443c e07a3c ffac48 ffd267 ffeea0 fffbe0")
SKY = ramp("43397d 5a4590 7a519c a05ca0 c8699d e87f94 fa9d88 ffbf88 ffdf9e")
SEA = ramp("f3a590 cf849c a070a3 7660a2 56549b 414a90 343f82")
SHALLOWS = ramp("48c0d490 48b8dc60 48b0dc38 00000000")
COBBLE = ramp("80657c a98d95 bfa3a0 d9bdac")
THATCH = ramp("4a2a3e 7d4a45 ad6f47 d39a52 ecc06a fbe59c")
SHADE, LAMPLIGHT, HAZE = ramp("3c3c9c ff7028 ffd2d8")

# The letters of the hand-drawn grids; any other character is clear.
KEY: dict[str, Pixels] = {
    letter: colour
    for letters, colours in {
        "#12345": WOOD,
        "abcdef": GRASS,
        "ghijkl": STONE,
        "mnopqr": RED,
        "ABCDEF": BLUE,
        "GHIJKL": PLASTER,
        "UVWXYZ": GLOW,
    }.items()
    for letter, colour in zip(letters, colours, strict=True)
}
