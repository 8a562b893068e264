
uniform isampler2DArray items;
uniform ivec2 origin;

#ifdef SAMPLED
flat out vec3 to_column, to_row; // From `spot`, counted in whole pixels, to the picture's pixels.
flat out ivec2 bounds;
flat out float fade;

vec3 sampler_of(ivec4 bits, vec2 first, int side) {
    vec3 share = intBitsToFloat(bits.xyz);
    vec3 by_pixel = vec3(share.yz * float(1 << mip_level), share.x + dot(share.yz, first));
    return by_pixel * float(side);
}
#endif

#ifdef MASKED
flat out ivec3 mask; // The word that starts the first row shown, or -1; a row's words; a first bit.
#endif

ivec4 field(int number) { return texelFetch(items, texel(4 * quad_number() + number), 0); }

void main() {
    ivec4 box = field(0), look = field(1);
    ivec2 corner = origin + box.xy;
    Picture picture = picture_at(picture_of(look.x, look.y));
    show(picture, box_of(picture, corner, ivec2(0)));
#ifdef MASKED
    ivec2 hidden = max(clip.xy - to_canvas(corner), 0);
    int first_word = field(2).w - 1, words = (picture.stored.x + 31) >> 5;
    mask = ivec3(first_word < 0 ? -1 : first_word + hidden.y * words, words, hidden.x);
#endif
#ifdef COLORED
    own_color = color_from(uint(look.w));
#endif
#ifdef SAMPLED
    to_column = vec3(1.0, 0.0, 0.5), to_row = vec3(0.0, 1.0, 0.5);
    bounds = picture.stored, fade = opacity;
    if (look.y == BARE && picture.stored.x > 0) {
        ivec4 area = ivec4(to_canvas(corner), to_canvas(corner + box.zw));
        vec2 first = vec2((cover(area) << mip_level) - corner) + 0.5 * float(1 << mip_level);
        source.x = picture.offset, fade = float(look.z) / 255.0;
        to_column = sampler_of(field(2), first, bounds.x);
        to_row = sampler_of(field(3), first, bounds.y);
    }
#endif
}
