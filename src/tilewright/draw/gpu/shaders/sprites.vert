
uniform isampler2DArray sprites;
uniform ivec2 origin; // From a sprite's position to the pixels drawn on.

void main() {
    ivec4 sprite = texelFetch(sprites, texel(quad_number()), 0);
    Picture picture = picture_at(sprite.z);
    ivec2 corner = sprite.xy + origin;
#ifdef FINE
    ivec4 box = ivec4(corner, corner + first_target(uvec4(0), picture.stored));
    ivec2 own = own_corner(box, target_clip);
    put_at(own, target_size);
    spot = vec2(own), counted_from = corner, source = ivec2(picture.offset, picture.stored.x);
#else
    show(picture, ivec4(corner, corner + picture.stored));
#endif
}
