
// One quad that fills the clip.

out vec2 spot; // In canvas pixels or, with FINE, in target pixels.

void main() { spot = vec2(corner_of(clip)); }
