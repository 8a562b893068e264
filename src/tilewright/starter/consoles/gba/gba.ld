/* Code and constants stay in the cartridge. Variables are in the quick RAM, below the stack. */
ENTRY(start)

MEMORY {
    rom : ORIGIN = 0x08000000, LENGTH = 32M
    ram : ORIGIN = 0x03000000, LENGTH = 28K
}

SECTIONS {
    .text : { KEEP(*(.start)) *(.text* .rodata*) . = ALIGN(4); } > rom
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > rom
    .bss : { *(.bss* COMMON) . = ALIGN(4); bss_end = .; } > ram
    data_in_rom = LOADADDR(.data);
}
