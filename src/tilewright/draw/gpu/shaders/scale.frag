
// Target pixel i shows canvas pixel start + i * scale. Floats would misplace some columns, so
// each number comes in two parts: units of 2^-16, and of 2^-32.

uniform uvec4 start; // For x, then y.
uniform uvec2 scale;
uniform ivec2 last;

in vec2 spot;

void main() {
    uvec2 i = uvec2(ivec2(spot));
    ivec2 at = min(ivec2((start.xz + i * scale.x + ((start.yw + i * scale.y) >> 16)) >> 16), last);
    color = texelFetch(canvas, ivec2(at.x, last.y - at.y), 0);
}
