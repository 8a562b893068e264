
// A quad for each place of a grid's patch, in drawing order. Those of empty cells have no area.

void main() {
    int line = quad_number() / places, place = quad_number() - line * places;
    Picture picture = picture_at(picture_in(line, place));
    show(picture, box_of(picture, anchor_at(line, place) + picture.corner, spread));
#ifdef COLORED
    own_color = color_in(line, place);
#endif
}
