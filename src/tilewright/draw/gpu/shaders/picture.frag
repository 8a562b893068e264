
in vec2 spot;
flat in ivec2 source;
#ifdef SAMPLED
flat in vec3 to_column, to_row;
flat in ivec2 bounds;
flat in float fade;
#endif

void main() {
#ifdef SAMPLED
    vec3 whole = vec3(floor(spot), 1.0);
    vec2 exact = vec2(dot(whole, to_column), dot(whole, to_row));
    if (!all(greaterThanEqual(exact, vec2(0.0))) || !all(lessThan(exact, vec2(bounds)))) discard;
    ivec2 at = ivec2(exact);
#else
    ivec2 at = ivec2(spot);
    float fade = opacity;
#endif
    color = painted(pixel_at(source.x + at.y * source.y + at.x), start_color(), fade);
}
