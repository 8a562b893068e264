/* The Game Boy Advance's side of the game. Registers have the names that GBATEK gives them. */
#include "console.h"
#include "hero.h"
#include "level.h"

#define MEMORY(address) ((volatile uint16_t *)(address))
#define DISPCNT (*MEMORY(0x04000000))
#define VCOUNT (*MEMORY(0x04000006))
#define BG0CNT (*MEMORY(0x04000008))
#define BG0HOFS (*MEMORY(0x04000010))
#define BG0VOFS (*MEMORY(0x04000012))
#define KEYINPUT (*MEMORY(0x04000130))

#define PALETTES MEMORY(0x05000000)
#define SPRITE_PALETTES MEMORY(0x05000200)
#define TILES MEMORY(0x06000000)
#define BACKGROUND MEMORY(0x0600F000) /* Screens 30 and 31, side by side: 64x32 entries. */
#define SPRITE_TILES MEMORY(0x06010000)
#define SPRITES MEMORY(0x07000000)

enum {
    FORCED_BLANK = 0x0080,
    DISPLAY_MODE = 0x1140, /* Sprites with their tiles in reading order, and background 0. */
    BACKGROUND_MODE = 0x4000 | 30 << 8,
    SPRITE_HIDDEN = 0x0200,
    SPRITE_16X16 = 0x4000
};

/* The BIOS call LZ77UnCompVram, in start.s. */
void unpack_lz77(const void *packed, volatile void *place);

/* Video memory takes no single bytes. */
static void copy(volatile uint16_t *place, const uint16_t *data, int bytes) {
    for (int i = 0; i < bytes / 2; i++) place[i] = data[i];
}

void start_console(void) {
    DISPCNT = FORCED_BLANK;
    unpack_lz77(level_tiles, TILES);
    unpack_lz77(hero_tiles, SPRITE_TILES);
    copy(PALETTES, level_palette, LEVEL_PALETTE_BYTES);
    copy(SPRITE_PALETTES, hero_palette, HERO_PALETTE_BYTES);
    for (int sprite = 0; sprite < 128; sprite++) SPRITES[4 * sprite] = SPRITE_HIDDEN;
    BG0CNT = BACKGROUND_MODE;
}

uint8_t read_pad(void) { return ~KEYINPUT >> 4 & 15; }

void draw_block(int column, int row, const uint16_t *entries) {
    volatile uint16_t *screen = BACKGROUND + (column & 16 ? 32 * 32 : 0);
    volatile uint16_t *place = screen + (row & 15) * 64 + (column & 15) * 2;
    place[0] = entries[0];
    place[1] = entries[1];
    place[32] = entries[2];
    place[33] = entries[3];
}

void show_frame(int camera_x, int camera_y, int hero_x, int hero_y) {
    while (VCOUNT == SCREEN_HEIGHT) {}
    while (VCOUNT != SCREEN_HEIGHT) {}
    BG0HOFS = camera_x;
    BG0VOFS = camera_y;
    SPRITES[0] = (hero_y - camera_y) & 255;
    SPRITES[1] = ((hero_x - camera_x) & 511) | SPRITE_16X16;
    SPRITES[2] = 0;
    DISPCNT = DISPLAY_MODE;
}
