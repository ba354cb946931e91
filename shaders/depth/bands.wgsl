// How threads share out the samples of a look with depth. Neighbouring rays take the same path, so a
// group is a small block.

const LOOK_ROWS = 1u;
const LOOK_GROUP = vec2(8u, 8u);
