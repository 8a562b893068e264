
// Every vertex shader makes corners of numbered quads.

uniform ivec4 clip; // Left, top, right, bottom, in canvas pixels.
uniform int first_quad;

int quad_number() { return first_quad + (gl_VertexID >> 2); }

ivec2 own_corner(ivec4 box, ivec4 within) {
    ivec2 side = ivec2(gl_VertexID, gl_VertexID >> 1) & 1;
    return clamp(box.xy + side * max(box.zw - box.xy, 0), within.xy, within.zw);
}

void put_at(ivec2 corner, ivec2 size) {
    vec2 share = vec2(corner) / vec2(size);
    gl_Position = vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
}

#ifdef FINE
uniform ivec4 target_clip;
uniform ivec2 target_size;

// The reverse of `scaled`: the first target pixel that shows a pixel, or a later one.
ivec2 first_target(uvec4 from, ivec2 pixel) {
    float pitch = float(scale.x) + float(scale.y) / 65536.0;
    vec2 near = (vec2(pixel) * 65536.0 - vec2(from.xz) - vec2(from.yw) / 65536.0) / pitch;
    ivec2 target = ivec2(clamp(near + 0.5, 0.0, 16777216.0));
    return target + ivec2(lessThan(scaled(from, target), pixel));
}

// Put this vertex on its corner of a box, clipped, and return the target pixel there.
ivec2 corner_of(ivec4 box) {
    ivec2 corner = first_target(start, own_corner(box, clip) - window.xy);
    corner = clamp(corner, target_clip.xy, target_clip.zw);
    put_at(corner, target_size);
    return corner;
}
#else
// Put this vertex on its corner of a box, clipped, and return where that is.
ivec2 corner_of(ivec4 box) {
    ivec2 corner = own_corner(box, clip);
    put_at(corner - window.xy, window.zw - window.xy);
    return corner;
}
#endif

#ifndef AREA_VERT
out vec2 spot;         // In the picture's pixels, unless FINE.
flat out ivec2 source; // Its offset and its width.
#ifdef FINE
flat out ivec2 counted_from;
#endif
#ifdef COLORED
flat out vec4 own_color;
#endif

// Counting from the clipped corner keeps `spot` small enough for floats, in any picture.
ivec2 cover(ivec4 box) {
    ivec2 first = max(box.xy, clip.xy);
#ifdef FINE
    spot = vec2(corner_of(box)), counted_from = first;
#else
    spot = vec2(corner_of(box) - first);
#endif
    return first;
}

void show(Picture picture, ivec4 box) {
    ivec2 hidden = cover(box) - box.xy;
    source = ivec2(picture.offset + hidden.y * picture.stored.x + hidden.x, picture.stored.x);
}
#endif
