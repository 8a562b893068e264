
in vec2 spot;
flat in ivec2 source;
#ifdef FINE
flat in ivec2 counted_from;
#endif
#ifdef SAMPLED
flat in vec3 to_column, to_row;
flat in ivec2 bounds;
flat in float fade;
#endif
#ifdef MASKED
uniform usampler2DArray masks;
flat in ivec3 mask;
#endif

void main() {
#if defined(FINE) && defined(SPRITES_VERT)
    ivec2 at = scaled(uvec4(0), ivec2(spot) - counted_from);
#elif defined(FINE)
    ivec2 at = canvas_pixel(spot) - counted_from;
#else
    ivec2 at = ivec2(spot);
#endif
#ifdef MASKED
    if (mask.x >= 0) {
        int bit = mask.z + at.x;
        uint word = texelFetch(masks, texel(mask.x + at.y * mask.y + (bit >> 5)), 0).x;
        if ((word >> uint(bit & 31) & 1u) == 0u) discard;
    }
#endif
#ifdef SAMPLED
    vec3 whole = vec3(at, 1.0);
    vec2 exact = vec2(dot(whole, to_column), dot(whole, to_row));
    if (!all(greaterThanEqual(exact, vec2(0.0))) || !all(lessThan(exact, vec2(bounds)))) discard;
    at = ivec2(exact);
#else
    float fade = opacity;
#endif
    color = painted(pixel_at(source.x + at.y * source.y + at.x), start_color(), fade);
}
