
// From a texture that holds the whole window.

in vec2 spot;

void main() {
    ivec2 pixel = ivec2(spot);
    color = texelFetch(canvas, ivec2(pixel.x - window.x, window.w - 1 - pixel.y), 0);
}
