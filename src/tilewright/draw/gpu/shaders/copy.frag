
void main() { color = texelFetch(canvas, ivec2(gl_FragCoord.xy), 0); }
