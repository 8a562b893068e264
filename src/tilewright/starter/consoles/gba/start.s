@ The cartridge's header, and what must be done before main. The BIOS has set up the stack.
    .section .start, "ax"
    .arm
    .global start
start:
    b reset
    .space 156          @ The logo, which a real console checks. gbafix fills it in.
    .space 18           @ The title, the game's code and the maker's.
    .byte 0x96
    .space 10
    .byte 0x51          @ The check byte for the 29 before it.
    .space 2

@ Copy variables' first values from ROM to RAM, and zero the variables that have none.
reset:
    ldr r0, =data_in_rom
    ldr r1, =data_start
    ldr r2, =data_end
    ldr r3, =bss_end
1:  cmp r1, r2
    ldrlo r4, [r0], #4
    movhs r4, #0
    cmp r1, r3
    strlo r4, [r1], #4
    blo 1b
    ldr r0, =main
    bx r0
    .pool

    .text
    .thumb
    .thumb_func
    .global unpack_lz77
unpack_lz77:
    swi 0x12
    bx lr
