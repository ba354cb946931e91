// How threads share out a flat look's samples. depth/bands.wgsl is the same for a look with depth.

// A thread walks down a strip, so what is the same at every sample is worked out once for it.
const LOOK_ROWS = 4u;
const LOOK_GROUP = vec2(32u, 4u);

fn thread_place(id: vec3u, groups: vec3u) -> vec2u {
    return id.xy;
}
