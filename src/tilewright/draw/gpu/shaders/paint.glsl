
// Tint, opacity and blend modes on premultiplied colours, as kernel/c/draw/blit.c has them.

uniform sampler2D canvas;
uniform vec4 tint;

#ifndef INDEX_FRAG
out vec4 color;
#endif

vec4 in_bytes(vec4 value) { return floor(value * 255.0 + 0.5) / 255.0; }

#if defined(COLORED) && defined(SEARCH_FRAG)
vec4 own_color;
#elif defined(COLORED)
flat in vec4 own_color;
#endif

vec4 pixel_at(int index) {
    vec4 pixel = texelFetch(pixels, texel(index), 0).bgra;
#ifdef COLORED
    pixel = in_bytes(pixel * own_color);
#endif
#ifdef TINTED
    pixel = in_bytes(in_bytes(tint * (pixel + 1.0 - pixel.a)) * pixel.a);
#endif
    return pixel;
}

#ifdef READS_CANVAS
vec3 either(vec3 value, float limit, vec3 up_to, vec3 past) {
    return mix(up_to, past, greaterThan(value, vec3(limit)));
}

vec3 hard_light(vec3 under, vec3 over) {
    return either(over, 0.5, 2.0 * over * under, 1.0 - 2.0 * (1.0 - over) * (1.0 - under));
}

// The functions B(Cb, Cs) of the W3C's "Compositing and Blending", on straight colour.
vec3 separable(vec3 under, vec3 over) {
#if defined(MULTIPLY)
    return under * over;
#elif defined(OVERLAY)
    return hard_light(over, under);
#elif defined(HARD_LIGHT)
    return hard_light(under, over);
#elif defined(DARKEN)
    return min(under, over);
#elif defined(LIGHTEN)
    return max(under, over);
#elif defined(COLOR_DODGE)
    return min(under / max(1.0 - over, 1e-6), 1.0);
#elif defined(COLOR_BURN)
    return 1.0 - min((1.0 - under) / max(over, 1e-6), 1.0);
#elif defined(DIFFERENCE)
    return abs(under - over);
#elif defined(EXCLUSION)
    return under + over - 2.0 * under * over;
#else // Soft light.
    vec3 lifted = either(under, 0.25, ((16.0 * under - 12.0) * under + 4.0) * under, sqrt(under));
    return under + (2.0 * over - 1.0) * either(over, 0.5, under * (1.0 - under), lifted - under);
#endif
}

// Division on a GPU is inexact, and dodge and burn magnify any error at 1.
vec3 straight(vec4 pixel) {
    bvec3 full = greaterThanEqual(pixel.rgb, vec3(max(pixel.a - 1e-3, 1e-3)));
    return mix(pixel.rgb / max(pixel.a, 1e-3), vec3(1.0), full);
}

vec4 blended(vec4 over, vec4 under) {
#if defined(ADD)
    return min(under + over, 1.0);
#elif defined(SUBTRACT)
    return vec4(max(under.rgb - over.rgb, 0.0), under.a);
#else
    vec4 both = vec4(separable(straight(under), straight(over)), 1.0);
    return over * (1.0 - under.a) + under * (1.0 - over.a) + over.a * under.a * both;
#endif
}

vec4 start_color() { return texelFetch(canvas, ivec2(gl_FragCoord.xy), 0); }

vec4 painted(vec4 over, vec4 under, float strength) {
    return in_bytes(mix(under, in_bytes(blended(over, under)), strength));
}
#else
// The GPU's blender then puts the result on the canvas.
vec4 start_color() { return vec4(0.0); }

vec4 painted(vec4 over, vec4 under, float strength) {
    over *= strength;
#if defined(FADED) && defined(SEARCH_FRAG)
    over = in_bytes(over); // Or fractions of a level would add up under many faint tiles.
#endif
    return over + under * (1.0 - over.a);
}
#endif
