
uniform isampler2DArray sprites;

void main() {
    ivec4 sprite = texelFetch(sprites, texel(quad_number()), 0);
    Picture picture = picture_at(sprite.z);
    show(picture, box_of(picture, sprite.xy + picture.corner, ivec2(0)));
}
