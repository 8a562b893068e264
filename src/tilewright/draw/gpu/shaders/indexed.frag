
// Upright cells that never overlap: each pixel reads its cell's entry, which index.frag wrote.

uniform isampler2D index;
uniform vec4 to_entry; // Place and line are `pixel * xy + zw`, rounded down.

in vec2 spot;

void main() {
    vec2 pixel = vec2(canvas_pixel(spot));
    ivec4 entry = texelFetch(index, ivec2(pixel * to_entry.xy + to_entry.zw), 0);
    ivec2 at = ivec2(pixel) - window.xy - (entry.zw & 0xFFFF);
    if (any(greaterThanEqual(uvec2(at), uvec2(entry.zw >> 16)))) discard;
    color = painted(pixel_at(entry.x + at.y * entry.y + at.x), start_color(), opacity);
}
