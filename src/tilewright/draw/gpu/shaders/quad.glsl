
// Every vertex shader makes corners of numbered quads.

uniform ivec4 window, clip; // Left, top, right, bottom, in canvas pixels.
uniform int first_quad;

int quad_number() { return first_quad + (gl_VertexID >> 2); }

// Put this vertex on its corner of a box, clipped, and return where that is.
ivec2 corner_of(ivec4 box) {
    ivec2 side = ivec2(gl_VertexID, gl_VertexID >> 1) & 1;
    ivec2 corner = clamp(box.xy + side * max(box.zw - box.xy, 0), clip.xy, clip.zw);
    vec2 share = vec2(corner - window.xy) / vec2(window.zw - window.xy);
    gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
    return corner;
}

#ifndef AREA_VERT
out vec2 spot;         // In the picture's pixels.
flat out ivec2 source; // Its offset and its width.

// Counting from the clipped corner keeps `spot` small enough for floats, in any picture.
void show(Picture picture, ivec4 box) {
    ivec2 start = max(box.xy, clip.xy), hidden = start - box.xy;
    spot = vec2(corner_of(box) - start);
    source = ivec2(picture.offset + hidden.y * picture.stored.x + hidden.x, picture.stored.x);
}
#endif
