TILEWRIGHT ?= tilewright
EXPORT = $(TILEWRIGHT) export --target gba --output build --no-map --compress lz77
CFLAGS = -mcpu=arm7tdmi -mthumb -O2 -Wall -Wextra -ffreestanding -Ibuild
SOURCES = start.s game.c gba.c build/level.c build/hero.c

game.gba: $(SOURCES) console.h gba.ld
	arm-none-eabi-gcc $(CFLAGS) -nostdlib -T gba.ld -o build/game.elf $(SOURCES) -lgcc
	arm-none-eabi-objcopy -O binary build/game.elf $@

# A sprite's tiles are in reading order, with none shared.
build/hero.c: hero.png Makefile
	$(EXPORT) hero.png --no-share --max-tiles 4 --max-palettes 1

build/level.c: level.toml tiles.png Makefile
	$(EXPORT) level.toml

.PHONY: clean
clean:
	rm -rf build game.gba
