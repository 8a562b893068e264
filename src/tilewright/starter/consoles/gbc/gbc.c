/* The Game Boy Color's side of the game. Registers have the names that Pan Docs gives them. */
#include <string.h>

#include "console.h"
#include "hero.h"
#include "level.h"

__sfr __at(0x00) P1;
__sfr __at(0x40) LCDC;
__sfr __at(0x41) STAT;
__sfr __at(0x42) SCY;
__sfr __at(0x43) SCX;
__sfr __at(0x44) LY;
__sfr __at(0x4D) KEY1;
__sfr __at(0x4F) VBK;
__sfr __at(0x68) BCPS;
__sfr __at(0x69) BCPD;
__sfr __at(0x6A) OCPS;
__sfr __at(0x6B) OCPD;
__sfr __at(0xFF) IE;

#define TILES ((uint8_t *)0x8000)
#define BACKGROUND ((volatile uint8_t *)0x9800) /* 32x32 entries. */
#define SPRITES ((uint8_t *)0xFE00)

enum {
    LCD_ON = 0x80,
    LCD_MODE = LCD_ON | 0x13, /* Tiles count from 0x8000; sprites and the background show. */
    VIDEO_BUSY = 2,
    AUTO_INCREMENT = 0x80,
    DIRECTION_KEYS = 0x20,
    NO_KEYS = 0x30
};

static void wait_for_vblank(void) {
    if (LCDC & LCD_ON) {
        while (LY == SCREEN_HEIGHT) {}
        while (LY != SCREEN_HEIGHT) {}
    }
}

static void use_double_speed(void) {
    IE = 0;
    P1 = NO_KEYS;
    KEY1 = 1;
    __asm__("stop");
}

void start_console(void) {
    wait_for_vblank(); /* The only safe time to switch the screen off. */
    LCDC = 0;
    use_double_speed();
    memcpy(TILES, hero_tiles, HERO_TILES_BYTES);
    memcpy(TILES + 16 * LEVEL_FIRST_TILE, level_tiles, LEVEL_TILES_BYTES);
    for (uint8_t i = 0; i < 160; i++) SPRITES[i] = 0;
    BCPS = OCPS = AUTO_INCREMENT;
    for (uint8_t i = 0; i < LEVEL_PALETTE_BYTES; i++) BCPD = ((const uint8_t *)level_palette)[i];
    for (uint8_t i = 0; i < HERO_PALETTE_BYTES; i++) OCPD = ((const uint8_t *)hero_palette)[i];
}

uint8_t read_pad(void) {
    uint8_t released = 0;
    P1 = DIRECTION_KEYS;
    for (uint8_t i = 0; i < 4; i++) released = P1; /* The lines take a moment to settle. */
    return ~released & 15;
}

/* An entry is a tile number in video bank 0, and its attributes in bank 1. */
static void put_entry(volatile uint8_t *place, uint16_t entry) {
    /* Once it is free, video memory stays so for long enough to write both. */
    while (STAT & VIDEO_BUSY) {}
    *place = entry;
    VBK = 1;
    *place = entry >> 8;
    VBK = 0;
}

void draw_block(int column, int row, const uint16_t *entries) {
    volatile uint8_t *place = BACKGROUND + (row & 15) * 64 + (column & 15) * 2;
    put_entry(place, entries[0]);
    put_entry(place + 1, entries[1]);
    put_entry(place + 32, entries[2]);
    put_entry(place + 33, entries[3]);
}

void show_frame(int camera_x, int camera_y, int hero_x, int hero_y) {
    /* A sprite at (8, 16) is at the screen's top left. */
    uint8_t x = hero_x - camera_x + 8, y = hero_y - camera_y + 16, *sprite = SPRITES;
    wait_for_vblank();
    SCX = camera_x;
    SCY = camera_y;
    for (uint8_t tile = 0; tile < 4; tile++) {
        *sprite++ = tile & 2 ? y + 8 : y;
        *sprite++ = tile & 1 ? x + 8 : x;
        *sprite++ = tile;
        *sprite++ = 0;
    }
    LCDC = LCD_MODE;
}
