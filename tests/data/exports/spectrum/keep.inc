; Written by tilewright export. Changes are lost at the next export.

KEEP_TILE_COUNT equ 4
KEEP_HERO_TILE equ 3
KEEP_ROOM_COUNT equ 2
KEEP_GALLERY_OFFSET equ 0
KEEP_HALL_OFFSET equ 12

keep_tiles:
    db $00,$00,$00,$00,$00,$00,$00,$00,$AA,$55,$AA,$55,$AA,$55,$AA,$55
    db $11,$00,$44,$00,$11,$00,$44,$00,$18,$3C,$7E,$7E,$7E,$7E,$3C,$24
keep_tiles_end:

keep_palette:
    db $00,$08,$48,$4A
keep_palette_end:

keep_solid:
    db $01,$00,$01,$00
keep_solid_end:

keep_map:
    db $03,$00,$01,$02,$8C,$06,$92,$E1,$B8,$C0,$02,$BA,$03,$00,$01,$02
    db $8A,$06,$EA,$4C,$39,$10,$00,$57,$60
keep_map_end:
