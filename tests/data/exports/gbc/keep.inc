; Written by tilewright export. Changes are lost at the next export.

DEF KEEP_TILE_COUNT EQU 2
DEF KEEP_FIRST_TILE EQU 0
DEF KEEP_PALETTE_COUNT EQU 1
DEF KEEP_FIRST_PALETTE EQU 0
DEF KEEP_COLUMNS EQU 5
DEF KEEP_ROWS EQU 3
DEF KEEP_BLOCK_COUNT EQU 3
DEF KEEP_BEHAVIOUR_COUNT EQU 1
DEF KEEP_ANIMATION_COUNT EQU 0
DEF KEEP_BLOCK_COLUMNS EQU 3
DEF KEEP_BLOCK_ROWS EQU 2

; on_use 1: "set_tile #"

keep_tiles:
    db $00,$FF,$00,$DD,$00,$FF,$00,$77,$00,$FF,$00,$DD,$00,$FF,$00,$77
    db $55,$00,$AA,$00,$55,$00,$AA,$00,$55,$00,$AA,$00,$55,$00,$AA,$00
keep_tiles_end:

keep_palette:
    db $00,$00,$00,$60,$00,$7C,$00,$00
keep_palette_end:

keep_map:
    db $00,$60,$00,$60,$00,$60,$00,$60,$00,$60,$00,$60,$01,$00,$01,$00
    db $01,$00,$01,$00,$00,$60,$00,$60,$00,$60,$00,$60,$00,$60
keep_map_end:

keep_blocks:
    db $00,$60,$00,$60,$00,$60,$01,$00,$00,$60,$00,$60,$01,$00,$01,$00
    db $00,$60,$00,$60,$00,$60,$00,$60
keep_blocks_end:

keep_collision:
    db $10,$11,$00,$11,$11,$11
keep_collision_end:

keep_behaviour:
    db $01,$01,$00
keep_behaviour_end:

keep_blockmap:
    db $00,$01,$01,$02,$02,$02
keep_blockmap_end:
