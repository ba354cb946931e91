// How threads share out a flat look's samples. A thread walks down a strip, so what is the same at
// every sample is worked out once for it.

const LOOK_ROWS = 4u;
const LOOK_GROUP = vec2(32u, 4u);
