// Tables, pictures and grids, as kernel/c/draw/api.h defines them.

#ifdef SPRITES_VERT
#define pixels sprite_pixels
#define pictures sprite_pictures
#endif
uniform sampler2DArray pixels;
uniform isampler2DArray pictures;
uniform usampler2DArray shown;
uniform int picture_count, id_count, mip_level;
#ifdef FADED
uniform float opacity;
#else
const float opacity = 1.0;
#endif

// Where a table keeps an item: see tables.py.
ivec3 texel(int index) {
    const int last = (1 << PAGE_BITS) - 1;
    return ivec3(index & last, (index >> PAGE_BITS) & last, index >> (2 * PAGE_BITS));
}

// The first canvas pixel whose centre is at or past a world position.
ivec2 to_canvas(ivec2 world) { return (world + (((1 << mip_level) - 1) >> 1)) >> mip_level; }

#if defined(FINE) || defined(SCALE_FRAG)
// Target pixel i shows canvas pixel start + i * scale. Floats would misplace some columns, so
// each number comes in two parts: units of 2^-16, and of 2^-32.
uniform uvec4 start; // For x, then y.
uniform uvec2 scale;

ivec2 scaled(uvec4 from, ivec2 target) {
    uvec2 i = uvec2(target);
#ifdef SCALE_FRAG // It counts only within a part of the target, which needs under 16 bits.
    uvec2 low = (from.yw + i * scale.y) >> 16;
#else
    uvec2 low = (i >> 16) * scale.y + ((from.yw + (i & 0xFFFFu) * scale.y) >> 16);
#endif
    return ivec2((from.xz + i * scale.x + low) >> 16);
}
#endif

// With FINE, a pass is drawn at the target's resolution: `spot` is then a target pixel, and each
// finds its own canvas pixel. `start` counts from the window's corner.
uniform ivec4 window; // Left, top, right, bottom, in canvas pixels.
#ifdef FINE
ivec2 canvas_pixel(vec2 spot) { return window.xy + scaled(start, ivec2(spot)); }
#else
ivec2 canvas_pixel(vec2 spot) { return ivec2(spot); }
#endif

// `stored` is its size in the atlas, and zero if there is nothing to draw.
struct Picture {
    int offset;
    ivec2 stored, corner, size;
};

Picture picture_at(int index) {
    bool exists = index >= 0 && index < picture_count;
    int first = exists ? 2 * index : 0;
    ivec4 where = texelFetch(pictures, texel(first), 0);
    ivec4 box = texelFetch(pictures, texel(first + 1), 0);
    return Picture(where.y, exists && where.x != 0 ? where.zw : ivec2(0), box.xy, box.zw);
}

int picture_of(int tile, int variant) {
    int first = int(texelFetch(shown, texel(tile < id_count ? tile : 0), 0).x);
    return tile < id_count ? first + variant : -1;
}

// Left, top, right and bottom on the canvas, with the picture's corner at a world position.
ivec4 box_of(Picture picture, ivec2 corner, ivec2 growth) {
    ivec2 start = to_canvas(corner);
    return ivec4(start, min(to_canvas(corner + picture.size + growth), start + picture.stored));
}

// Premultiplied, from the inverted bytes of tw_cell_colors.
vec4 color_from(uint inverse) {
    vec4 straight = vec4(uvec4(~inverse) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
    return vec4(floor(straight.rgb * straight.a * 255.0 + 0.5) / 255.0, straight.a);
}

#if defined(CELLS_VERT) || defined(SEARCH_FRAG) || defined(INDEX_FRAG)
uniform usampler2DArray items;
// Walks: the starts of lines 0 and 1; a step and an advance.
uniform ivec4 index_starts, index_steps, anchor_starts, anchor_steps;
uniform ivec2 size, strides, spread;
uniform int places;

ivec2 walked(ivec4 starts, ivec4 steps, int line, int place) {
    return ((line & 1) == 0 ? starts.xy : starts.zw) + place * steps.xy + (line >> 1) * steps.zw;
}

ivec2 cell_at(int line, int place) { return walked(index_starts, index_steps, line, place); }
ivec2 anchor_at(int line, int place) { return walked(anchor_starts, anchor_steps, line, place); }

// The picture that a cell shows now, or -1.
int picture_in(int line, int place) {
    ivec2 cell = cell_at(line, place);
    bool inside = all(lessThan(uvec2(cell), uvec2(size)));
    uint value = texelFetch(items, texel(inside ? cell.x * strides.x + cell.y * strides.y : 0), 0).x;
    int tile = int(value & ((1u << ID_BITS) - 1u));
    return inside && tile != 0 ? picture_of(tile, int(value >> ID_BITS)) : -1;
}

#ifdef COLORED
uniform usampler2DArray colors;
uniform ivec4 color_area; // Left, top, width and height, in cells.

vec4 color_in(int line, int place) {
    ivec2 cell = cell_at(line, place) - color_area.xy;
    bool inside = all(lessThan(uvec2(cell), uvec2(color_area.zw)));
    uint inverse = texelFetch(colors, texel(inside ? cell.y * color_area.z + cell.x : 0), 0).x;
    return color_from(inside ? inverse : 0u);
}
#endif
#endif
