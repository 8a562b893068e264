/* A hero who walks round a level that is larger than the console's background. */
#include <stdbool.h>

#include "console.h"
#include "level.h"

enum {
    START_X = 67, /* The top left of the hero's feet, which are all that collides. */
    START_Y = 72,
    FEET_WIDTH = 10,
    FEET_HEIGHT = 6,
    LEVEL_WIDTH = LEVEL_COLUMNS * 8,
    LEVEL_HEIGHT = LEVEL_ROWS * 8,
    /* The most blocks that the screen can touch. */
    VIEW_COLUMNS = SCREEN_WIDTH / 16 + 1,
    VIEW_ROWS = SCREEN_HEIGHT / 16 + 1
};

static int hero_x = START_X, hero_y = START_Y, camera_x, camera_y;

static unsigned block_at(int column, int row) {
    return level_blockmap[row * LEVEL_BLOCK_COLUMNS + column];
}

/* A block's collision word has a hex digit each for its NW, NE, SW and SE quarters. The digit's
 * top bit marks the upper plane, which this game does not have. */
static uint8_t shape_at(int x, int y) {
    uint16_t word = level_collision[block_at(x >> 4, y >> 4)];
    uint8_t half = y & 8 ? word : word >> 8;
    return (x & 8 ? half : half >> 4) & 7;
}

/* Whether a box within one quarter touches its wall. */
static bool touches(int left, int top, int right, int bottom) {
    uint8_t shape = shape_at(left, top), across, down;
    if (shape < 4) return shape != 0;
    /* 4 to 7 are diagonals. Try the pixel that is nearest to the solid corner. */
    across = (shape & 1 ? ~right : left) & 7;
    down = (shape & 2 ? ~bottom : top) & 7;
    return across + down < 8;
}

static int min(int a, int b) { return a < b ? a : b; }

/* Moves the hero, unless the feet would then be in a wall or outside the level. */
static bool step(int dx, int dy) {
    int left = hero_x + dx, right = left + FEET_WIDTH - 1;
    int top = hero_y + dy, bottom = top + FEET_HEIGHT - 1;
    if (left < 0 || top < 0 || right >= LEVEL_WIDTH || bottom >= LEVEL_HEIGHT) return false;
    for (int y = top; y <= bottom; y = (y | 7) + 1)
        for (int x = left; x <= right; x = (x | 7) + 1)
            if (touches(x, y, min(x | 7, right), min(y | 7, bottom))) return false;
    hero_x = left;
    hero_y = top;
    return true;
}

/* If the start is in a wall or outside the level, takes the first free place from the top. */
static void place_hero(void) {
    if (step(0, 0)) return;
    for (hero_y = 0; hero_y < LEVEL_HEIGHT; hero_y += 8)
        for (hero_x = 0; hero_x < LEVEL_WIDTH; hero_x += 8)
            if (step(0, 0)) return;
}

static void walk(uint8_t pad) {
    int dx = !!(pad & RIGHT) - !!(pad & LEFT), dy = !!(pad & DOWN) - !!(pad & UP);
    if (dx && dy) {
        step(dx, 0);
        step(0, dy);
    } else if ((dx || dy) && !step(dx, dy)) {
        /* Slide along a diagonal wall, to whichever side is open. */
        if (!step(dx + dy, dy + dx)) step(dx - dy, dy - dx);
    }
}

static int clamp(int value, int most) { return value < 0 || most < 0 ? 0 : min(value, most); }

static void follow_hero(void) {
    camera_x = clamp(hero_x + (FEET_WIDTH - SCREEN_WIDTH) / 2, LEVEL_WIDTH - SCREEN_WIDTH);
    camera_y = clamp(hero_y + (FEET_HEIGHT - SCREEN_HEIGHT) / 2, LEVEL_HEIGHT - SCREEN_HEIGHT);
}

/* A level that is smaller than the screen has its edges repeated. */
static void draw_blocks(int left, int top, int columns, int rows) {
    for (int row = top; row < top + rows; row++) {
        int y = min(row, LEVEL_BLOCK_ROWS - 1);
        for (int column = left; column < left + columns; column++) {
            int x = min(column, LEVEL_BLOCK_COLUMNS - 1);
            draw_block(column, row, &level_blocks[4 * block_at(x, y)]);
        }
    }
}

/* Draws the column or row of blocks that is about to come into view. */
static void scroll(void) {
    int old_left = camera_x >> 4, old_top = camera_y >> 4, left, top;
    follow_hero();
    left = camera_x >> 4;
    top = camera_y >> 4;
    if (left != old_left)
        draw_blocks(left < old_left ? left : left + VIEW_COLUMNS - 1, top, 1, VIEW_ROWS);
    if (top != old_top)
        draw_blocks(left, top < old_top ? top : top + VIEW_ROWS - 1, VIEW_COLUMNS, 1);
}

int main(void) {
    start_console();
    place_hero();
    follow_hero();
    draw_blocks(camera_x >> 4, camera_y >> 4, VIEW_COLUMNS, VIEW_ROWS);
    for (;;) {
        show_frame(camera_x, camera_y, hero_x - (16 - FEET_WIDTH) / 2, hero_y - (16 - FEET_HEIGHT));
        walk(read_pad());
        scroll();
    }
}
