"""Where everything is, in cells."""

COLUMNS, ROWS = 100, 22
SEA_ROW = 20

# The surface of each cliff, from left to right.
CLIFFS = (
    "0,16 9,16 13,14 17,14 19,16 21,16 23,17 26,17",
    "36,17 44,17 44,10 48,10 52,12 56,12",
    "68,12 71,12 74,15 82,15 82,8 100,8",
)
OVERHANG = "55,0 69,0 69,2 67,2 67,4 65,4 65,5 59,5 59,4 57,4 57,3 55,3"
GORGE = (55, 0, 14, ROWS)  # Rock in the background.
WATERFALL = (60, 0, 3, SEA_ROW + 1)
FERRY = "57,12 65,12"  # The moving platform's left end, at each turn.

TILES = {
    "gem": "6,14 7,14 8,14 11,13 14,11 15,10 16,11 28,15 29,15 32,15 33,15 42,12 42,10 42,8"
    " 49,9 51,10 59,11 61,11 63,11 75,9 76,9 77,9 85,7 87,7",
    "crumbling": "28,17 29,17 32,17 33,17",
    "spring": "42,16",
    "plank": "74,10 75,10 76,10 77,10",
    "ladder": " ".join(f"81,{row}" for row in range(8, 15)),
}
SCENERY = {
    "cherry": "0,15 68,11 95,7",
    "oak": "19,15 77,14",
    "maple": "23,16 45,9",
    "pine": "36,16 52,11 83,7 97,7",
    "roses": "6,15 15,13 40,16 75,14 88,7",
    "lantern": "39,16 54,11 70,11 90,7",
    "lighthouse": "91,7",
}
START, GOAL = (4, 16), (92, 6, 1, 2)
CHECKPOINTS = {"shore": (39, 17), "brink": (54, 12), "ledge": (70, 12)}
