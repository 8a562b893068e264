; The player: walks rooms of 32x24 cells on a 48K ZX Spectrum, and calls nothing in the ROM.
; O, P, Q and A go left, right, up and down; SPACE uses. The rooms and behaviours follow it.
;
; A cell is DE: its row in D and its column in E.
; A kind is a byte of flags, then the address of a behaviour for each event, or 0.
; A glyph is eight lines, an attribute and a kind.
; A thing, which is an object of the map, is a cell, the glyph that it shows and a kind.

SOLID           equ 1           ; A kind's flags.
ACTS            equ 2
ON_ENTER        equ 1           ; Where a kind has each behaviour.
ON_EXIT         equ 3
ON_USE          equ 5
ON_TOUCH        equ 7
GLYPH_KIND      equ 9
THING_GLYPH     equ 2
THING_BYTES     equ 12
ROOM_BYTES      equ 17
GROUND          equ 1           ; Which of a cell's two kinds is meant.
THING           equ 2
WALKING         equ 1           ; Kinds of jump.
WARPING         equ 2
UNSEEN          equ 255         ; As a thing's glyph.
GONE            equ 254         ; As a thing's column.
NO_MORE         equ 255         ; The end of a room's things.
ULA             equ $FE         ; The port of the border and the keyboard.
CELLS           equ 768

TOUCHED         equ $FA00       ; For each cell: GROUND and THING, if touched and not yet left.
STACK           equ $FDFD
HANDLER         equ $FDFD
VECTORS         equ $FE00

        org 32768

; Interrupts only end the wait for a frame. The ROM's handler would write to memory that rooms
; use, so this is mode 2, with a table that leads to HANDLER whatever byte is on the bus.
start:  di
        ld sp,STACK
        ld hl,VECTORS
        ld bc,257
        ld a,$FD
        call fill
        ld hl,$C9FB             ; EI, RET.
        ld (HANDLER),hl
        ld a,$FE
        ld i,a
        im 2
        xor a
        out (ULA),a
        call unpack_kept_rooms
        ld hl,FIRST_ROOM
        ld de,FIRST_CELL
        call arrive
        ei
frame:  halt
        call move
        call use
        call finish_jumps
        jr frame

; ---- Moving ----

; Of several keys, the first of O, P, Q and A counts. A key that is down reads as 0.
move:   ld a,$DF
        in a,(ULA)
        ld bc,$00FF             ; The step: down in B, right in C.
        bit 1,a
        jr z,step
        ld bc,$0001
        rra
        jr nc,step
        ld a,$FB
        in a,(ULA)
        ld bc,$FF00
        rra
        jr nc,step
        ld a,$FD
        in a,(ULA)
        ld bc,$0100
        rra
        ret c
step:   ld (facing),bc
        call ahead
        ret nc
        ld b,GROUND
        call flags_of
        ld c,a
        ld b,THING
        call flags_of
        or c
        and SOLID
        jr nz,bump

        ld hl,(hero)
        ld (hero),de
        call draw_cell
        ex de,hl
        call draw_cell
        call forget_touches
        call leave
        ex de,hl
        call enter
        call take_exit
        call finish_jumps
        ld a,(step_frames)
rest:   dec a
        ret z
        halt
        jr rest

bump:   ld b,GROUND
        call bump_one
        ld b,THING
        call bump_one
        jp finish_jumps
bump_one:
        call flags_of
        rra                     ; SOLID.
        ret nc
        rla
        jr touch

; Leave whichever kinds of cell DE the hero had entered. Keeps DE and HL.
leave:  ld c,ON_EXIT
        ld b,GROUND
        call leave_one
        ld b,THING
leave_one:
        ld a,(entered)
        and b
        ret z
        ld a,(entered)
        xor b
        ld (entered),a
        jp fire

; Enter and touch each kind of cell DE, until one of them sends the hero elsewhere.
enter:  ld b,GROUND
        call enter_one
        ld b,THING
enter_one:
        call is_jumping
        ret nz
        ld a,(entered)
        or b
        ld (entered),a
        call flags_of
        push af
        ld c,ON_ENTER
        call fire
        pop af
; Touch kind B of cell DE, whose flags are A, unless the hero has stayed beside it since last time.
touch:  and ACTS
        ret z
        call is_jumping
        ret nz
        call touched_at
        ld a,(hl)
        and b
        ret nz
        ld a,(hl)
        or b
        ld (hl),a
        ld c,ON_TOUCH
        jp fire

; After a step from DE, the three cells behind that one are out of reach. Keeps HL and DE.
forget_touches:
        push hl
        push de
        ld bc,(facing)
        ld a,d
        sub b
        sub c
        ld d,a
        ld a,e
        sub c
        sub b
        ld e,a
        call forget_one
        call forget_one
        call forget_one
        pop de
        pop hl
        ret
forget_one:
        call on_screen
        jr nc,sideways
        call touched_at
        ld (hl),0
sideways:
        ld a,d
        add a,c
        ld d,a
        ld a,e
        add a,b
        ld e,a
        ret

; On an edge that has an exit, go one cell into the next room. West is tried first, then east,
; north and south.
take_exit:
        call is_jumping
        ret nz
        ld bc,(last_cell)
        ld hl,(exit_west)
        ld a,e
        or a
        call z,leads_on
        jr c,to_east_side
        ld hl,(exit_east)
        ld a,e
        xor c
        call z,leads_on
        jr c,to_west_side
        ld hl,(exit_north)
        ld a,d
        or a
        call z,leads_on
        jr c,to_south_side
        ld hl,(exit_south)
        ld a,d
        xor b
        call z,leads_on
        ret nc
        ld d,1
        jr within_room
to_south_side:
        call last_cell_of
        ld a,b
        call one_less
        ld d,a
        jr within_room
to_west_side:
        ld e,1
        jr within_room
to_east_side:
        call last_cell_of
        ld a,c
        call one_less
        ld e,a
within_room:
        call last_cell_of
        ld a,c
        cp e
        jr nc,column_fits
        ld e,c
column_fits:
        ld a,b
        cp d
        jr nc,row_fits
        ld d,b
row_fits:
        ld a,WALKING
        jr jump

; Send the hero to cell DE of room HL, once the running behaviour has ended.
warp:   ld a,WARPING
jump:   ld (jumping),a
        ld (next_room),hl
        ld (next_cell),de
        ret

is_jumping:
        ld a,(jumping)
        or a
        ret

; A jump leaves the cell that it starts from. Only one by an exit enters the cell where it ends.
finish_jumps:
        call is_jumping
        ret z
        ld hl,(room)
        ld de,(next_room)
        call compare
        jr nz,elsewhere
        ld de,(hero)
        ld hl,(next_cell)
        call compare
elsewhere:
        ld de,(hero)
        call nz,leave
        ld hl,(next_room)
        ld de,(next_cell)
        call arrive
        ld hl,jumping
        ld a,(hl)
        ld (hl),0
        cp WARPING
        ret z
        ld de,(hero)
        call touched_at
        xor a
        ld (hl),a
        ld (entered),a
        call enter
        jr finish_jumps

; Put the hero at cell DE of room HL, which counts as already entered and touched.
arrive: ld (hero),de
        ld a,GROUND+THING
        ld (entered),a
        push hl
        ld hl,TOUCHED
        ld bc,CELLS
        xor a
        call fill
        ld de,(hero)
        call touched_at
        ld (hl),GROUND+THING
        pop hl
        ld (room),hl
        ld de,last_cell
        ld bc,ROOM_BYTES
        ldir
        ld hl,(packed)
        ld de,(cells)
        ld a,h
        or l
        call nz,unpack
        ld d,0
draw_row:
        ld e,0
draw_next:
        call draw_cell
        inc e
        bit 5,e
        jr z,draw_next
        inc d
        ld a,d
        cp 24
        jr nz,draw_row
        ret

; Carry if HL is a room and not 0.
leads_on:
        ld a,h
        or l
        add a,255
        ret

; BC is the bottom right cell of room HL.
last_cell_of:
        ld c,(hl)
        inc hl
        ld b,(hl)
        dec hl
        ret

one_less:
        or a
        ret z
        dec a
        ret

; DE is the cell that the hero faces, with carry if there is one.
ahead:  ld de,(hero)
        ld a,(facing)
        add a,e
        ld e,a
        ld a,(facing+1)
        add a,d
        ld d,a
on_screen:
        ld a,e
        cp 32
        ret nc
        ld a,d
        cp 24
        ret

; ---- Behaviours ----

; While SPACE is down, use what is underfoot. Failing that, a new press uses what is ahead.
use:    ld a,$7F
        in a,(ULA)
        and 1
        ld hl,use_was_up
        ld c,(hl)
        ld (hl),a
        ret nz
        ld de,(hero)
        push bc
        ld b,THING
        call try_use
        ld b,GROUND
        call z,try_use
        pop bc
        ret nz
        dec c
        ret nz
        call ahead
        ret nc
        ld b,THING
        call try_use
        ret nz
        ld b,GROUND
        call flags_of
        and SOLID
        ret z                   ; A floor is used by standing on it.
; Z if kind B of cell DE has no use.
try_use:
        ld c,ON_USE
        call behaviour_of
        ret z
        call fire
        or 1
        ret

; Run behaviour C of kind B of cell DE. Keeps BC, DE and HL.
fire:   push hl
        push de
        push bc
        ld (own_cell),de
        call behaviour_of
        call nz,run_behaviour
        pop bc
        pop de
        pop hl
        ret
run_behaviour:
        jp (hl)

; HL is behaviour C of kind B of cell DE, with Z if there is none.
behaviour_of:
        call kind_of
        push bc
        ld b,0
        add hl,bc
        pop bc
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        or h
        ret

; What behaviours call. This one puts glyph A in the behaviour's own cell.
set_own_cell:
        ld c,a
        ld de,(own_cell)
        call glyph_at
        ld (hl),c
        jp draw_cell

; Z if the hero is in room DE.
is_in_room:
        ld hl,(room)
; Counters are signed. This gives Z if HL equals DE, and carry if HL is less.
compare:
        ld bc,$8000
        add hl,bc
        ex de,hl
        add hl,bc
        ex de,hl
        or a
        sbc hl,de
        ret

; Add DE to HL, stopping at the ends of the range.
add_counter:
        or a
        adc hl,de
        ret po
        ld hl,$7FFF
        ret m
        inc hl
        ret

; HL becomes 1 if it is 0, and otherwise 0.
toggle: ld a,h
        or l
        ld hl,0
        ret nz
        inc l
        ret

; ---- Looking cells up. All of these keep BC and DE. ----

flags_of:
        call kind_of
        ld a,(hl)
        ret

; HL is kind B of cell DE.
kind_of:
        bit 0,b
        jr z,thing_kind
        call glyph_at
        ld a,(hl)
        call glyph_numbered
        push de
        ld de,GLYPH_KIND
        add hl,de
        pop de
        ret
thing_kind:
        call thing_at
        inc hl
        ret

; HL is the address of the glyph number of the thing at DE, or of `nothing`.
thing_at:
        push bc
        ld hl,(things)
        ld bc,THING_BYTES-1
next_thing:
        ld a,(hl)
        inc hl
        cp NO_MORE
        jr z,no_thing
        cp e
        jr nz,other_thing
        ld a,(hl)
        cp d
        jr z,found_thing
other_thing:
        add hl,bc
        jr next_thing
no_thing:
        ld hl,nothing-1
found_thing:
        inc hl
        pop bc
        ret

; HL is the address of cell DE's byte in TOUCHED, or of its glyph number.
touched_at:
        ld hl,TOUCHED
        jr in_table
glyph_at:
        ld hl,(cells)
in_table:
        push bc
        ld b,h
        ld c,l
        ld h,0
        ld l,d
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,hl
        ld a,l
        or e
        ld l,a
        add hl,bc
        pop bc
        ret

; HL is glyph A. Each has 18 bytes.
glyph_numbered:
        push de
        ld h,0
        ld l,a
        add hl,hl
        ld d,h
        ld e,l
        add hl,hl
        add hl,hl
        add hl,hl
        add hl,de
        ld de,glyphs
        add hl,de
        pop de
        ret

; ---- Drawing ----

; Cell DE shows the hero, else a thing, else the ground. Keeps BC, DE and HL.
draw_cell:
        push hl
        push de
        push bc
        ld hl,(hero)
        or a
        sbc hl,de
        ld a,HERO_GLYPH
        jr z,draw_glyph
        call thing_at
        ld a,(hl)
        cp UNSEEN
        jr nz,draw_glyph
        call glyph_at
        ld a,(hl)
draw_glyph:
        call glyph_numbered
        ld a,d                  ; The screen's address is 010TTLLL RRRCCCCC: the third,
        and 7                   ; the line, the row within the third, and the column.
        rrca
        rrca
        rrca
        or e
        ld e,a
        ld a,d
        and $18
        ld c,a
        or $40
        ld d,a
        ld b,8
draw_line:
        ld a,(hl)
        ld (de),a
        inc hl
        inc d
        djnz draw_line
        ld a,c                  ; The attribute's is 010110TT RRRCCCCC.
        rrca
        rrca
        rrca
        or $58
        ld d,a
        ld a,(hl)
        ld (de),a
        pop bc
        pop de
        pop hl
        ret

; BC bytes from HL become A.
fill:   ld (hl),a
        ld d,h
        ld e,l
        inc de
        dec bc
        ldir
        ret

; ---- Packed rooms ----

; Unpack the room at HL to DE. It has a count, that many glyph numbers, and then bits: a symbol,
; as wide as the count, and a length in Elias gamma code, until the room is full.
unpack: ld (glyph_list),hl
        ld c,(hl)
        ld b,0
        add hl,bc
        ld (last_read),hl
        ld a,$80
        ld (bits),a
        ld hl,CELLS
        add hl,de
        ld (unpack_end),hl
next_run:
        ld hl,(glyph_list)
        ld b,(hl)
        ld c,0
symbol_bit:
        call read_bit
        rl c
        srl b
        jr nz,symbol_bit
        ld a,c
        cp (hl)
        jr z,from_above         ; The symbol after the last glyph's copies the row above.
        inc hl
        add hl,bc
        call read_length
repeat_glyph:
        ld a,(hl)
        ld (de),a
        inc de
        dec bc
        ld a,b
        or c
        jr nz,repeat_glyph
        jr run_done
from_above:
        ld hl,-32
        add hl,de
        call read_length
        ldir
run_done:
        ld hl,(unpack_end)
        or a
        sbc hl,de
        jr nz,next_run
        ret

; BC is the next length: as many zeros as there are bits after its leading 1, and then itself.
read_length:
        push hl
        ld hl,1
        ld b,0
count_zeros:
        inc b
        call read_bit
        jr nc,count_zeros
        jr length_test
length_bit:
        call read_bit
        adc hl,hl
length_test:
        djnz length_bit
        ld b,h
        ld c,l
        pop hl
        ret

; The next bit, in the carry. `bits` holds those left of a byte, and then a 1 to mark their end.
read_bit:
        ld a,(bits)
        add a,a
        jr nz,keep_bits
        push hl
        ld hl,(last_read)
        inc hl
        ld (last_read),hl
        ld a,(hl)
        pop hl
        rla
keep_bits:
        ld (bits),a
        ret

; ---- Variables ----

hero:           dw 0
facing:         dw $0100
entered:        db 0            ; GROUND and THING, of the hero's cell.
jumping:        db 0            ; WALKING or WARPING, if the hero is about to go to:
next_room:      dw 0
next_cell:      dw 0
use_was_up:     db 1
own_cell:       dw 0            ; Where the running behaviour was set off.
glyph_list:     dw 0
last_read:      dw 0
unpack_end:     dw 0
bits:           db 0
nothing:        db UNSEEN,0
                dw 0,0,0,0
room:           dw 0

; A copy of the current room's record, which is ROOM_BYTES long.
last_cell:      dw 0
exit_west:      dw 0
exit_east:      dw 0
exit_north:     dw 0
exit_south:     dw 0
step_frames:    db 0
things:         dw 0
cells:          dw 0
packed:         dw 0            ; 0 if behaviours can change the room, so that it is kept unpacked.

; ---- The game ----

glyphs:
        db $00,$00,$00,$00,$00,$00,$00,$00,$00
        db SOLID
        dw 0,0,0,0
        db $AA,$55,$AA,$55,$AA,$55,$AA,$55,$08
        db ACTS
        dw 0,0,behaviour_0,0
        db $11,$00,$44,$00,$11,$00,$44,$00,$48
        db SOLID
        dw 0,0,0,0
        db $18,$3C,$7E,$7E,$7E,$7E,$3C,$24,$4A
        db 0
        dw 0,0,0,0

room_0: ; gallery
        dw $0205
        dw room_1,0,0,0
        db 1
        dw things_0,cells_0,0
things_0:
        db NO_MORE
packed_0:
        db $03,$00,$01,$02,$8C,$06,$92,$E1,$B8,$C0,$02,$BA

room_1: ; hall
        dw $0204
        dw 0,room_0,0,0
        db 1
        dw things_1,cells_1,0
things_1:
        db NO_MORE
packed_1:
        db $03,$00,$01,$02,$8A,$06,$EA,$4C,$39,$10,$00,$57,$60

unpack_kept_rooms:
        ld hl,packed_0
        ld de,cells_0
        call unpack
        ld hl,packed_1
        ld de,cells_1
        call unpack
        ret

behaviour_0:
        ld a,2
        call set_own_cell
behaviour_0_else_0:
        ret

the_end:

FIRST_ROOM equ room_1
FIRST_CELL equ $0102
HERO_GLYPH equ 3
cells_0 equ $5B00+0
cells_1 equ $5B00+768
