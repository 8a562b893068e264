TILEWRIGHT ?= tilewright
EXPORT = $(TILEWRIGHT) export --target gbc --output build --no-map
OBJECTS = build/game.rel build/gbc.rel build/level.rel build/hero.rel

# 32 kB with no banks, for the Game Boy Color only.
game.gbc: $(OBJECTS)
	sdcc -msm83 -o build/game.ihx $(OBJECTS)
	makebin -Z -yC -yn GAME build/game.ihx $@

# The hero has tiles 0 to 3, in reading order, and the level has the rest of video bank 0.
build/hero.c: hero.png Makefile
	$(EXPORT) hero.png --no-share --max-tiles 4 --max-palettes 1

build/level.c: level.toml tiles.png Makefile
	$(EXPORT) level.toml --first-tile 4 --max-tiles 252

build/%.rel: %.c console.h build/level.c build/hero.c
	sdcc -msm83 -Ibuild -c -o $@ $<

build/%.rel: build/%.c
	sdcc -msm83 -c -o $@ $<

.PHONY: clean
clean:
	rm -rf build game.gbc
