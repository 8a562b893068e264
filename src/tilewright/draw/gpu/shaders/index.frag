
// One texel for each place of a patch: where its picture is, in the atlas and in the window.

uniform ivec4 canvas_window;

out ivec4 entry;

void main() {
    int place = int(gl_FragCoord.x), line = int(gl_FragCoord.y);
    Picture picture = picture_at(picture_in(line, place));
    ivec4 box = box_of(picture, anchor_at(line, place) + picture.corner, spread);
    ivec4 seen = clamp(box, canvas_window.xyxy, canvas_window.zwzw);
    ivec2 hidden = seen.xy - box.xy, extent = max(seen.zw - seen.xy, 0);
    ivec2 corner = seen.xy - canvas_window.xy;
    int offset = picture.offset + hidden.y * picture.stored.x + hidden.x;
    entry = ivec4(offset, picture.stored.x, corner | extent << 16);
}
