// How threads share out the samples of a look with depth. Neighbouring rays take the same path, so a
// group is a small block. A large picture is several equal bands, a dispatch each, so that none
// keeps a slow GPU for long enough to be taken for a hang.

@group(0) @binding(17) var<uniform> band: vec4u;

const LOOK_ROWS = 1u;
const LOOK_GROUP = vec2(8u, 8u);

fn thread_place(id: vec3u, groups: vec3u) -> vec2u {
    return vec2(id.x, id.y + band.x * groups.y * LOOK_GROUP.y);
}
