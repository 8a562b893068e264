/* What the game needs of its console. Positions are in pixels of the level. */
#ifndef CONSOLE_H
#define CONSOLE_H

#include <stdint.h>

#ifdef __SDCC
enum { SCREEN_WIDTH = 160, SCREEN_HEIGHT = 144 };
#else
enum { SCREEN_WIDTH = 240, SCREEN_HEIGHT = 160 };
#endif

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8 };

/* Loads the tiles and palettes. The screen stays off until the first `show_frame`. */
void start_console(void);

/* The directions that are held. */
uint8_t read_pad(void);

/* Puts four map entries at a column and row of 16x16 blocks. The background wraps round. */
void draw_block(int column, int row, const uint16_t *entries);

/* Waits for the next frame, then moves the camera and the hero's picture, by their top left. */
void show_frame(int camera_x, int camera_y, int hero_x, int hero_y);

#endif
