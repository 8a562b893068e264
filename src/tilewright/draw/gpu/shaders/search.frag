
// Each pixel finds the cells that cover it, in drawing order: see Search in lattice.py.

uniform vec3 to_line, to_place;
uniform ivec2 lines; // The first to draw, and one past the last.
uniform ivec2 counts;

in vec2 spot;

int first(vec3 to_number, ivec2 point) { return int(ceil(dot(to_number, vec3(point, 1.0)))); }

void main() {
    ivec2 pixel = canvas_pixel(spot), middle = (pixel << mip_level) + ((1 << mip_level) >> 1);
    int first_line = first(to_line, middle - anchor_starts.xy);
    color = start_color();
    int end_line = min(first_line + counts.x, lines.y);
    for (int line = max(first_line, lines.x); line < end_line; line++) {
        int first_place = first(to_place, middle - anchor_at(line, 0));
        int end_place = min(first_place + counts.y, places);
        for (int place = max(first_place, 0); place < end_place; place++) {
            int index = picture_in(line, place);
            if (index < 0) continue;
            Picture picture = picture_at(index);
            ivec4 box = box_of(picture, anchor_at(line, place) + picture.corner, spread);
            if (any(lessThan(pixel, box.xy)) || any(greaterThanEqual(pixel, box.zw))) continue;
            ivec2 at = pixel - box.xy;
#ifdef COLORED
            own_color = color_in(line, place);
#endif
            vec4 over = pixel_at(picture.offset + at.y * picture.stored.x + at.x);
            color = painted(over, color, opacity);
        }
    }
}
