
// From the canvas to the target's size.

uniform ivec2 last;

in vec2 spot;

void main() {
    ivec2 at = min(scaled(start, ivec2(spot)), last);
    color = texelFetch(canvas, ivec2(at.x, last.y - at.y), 0);
}
