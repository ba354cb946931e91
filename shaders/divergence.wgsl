// The kernels of the talk's `divergence` experiment. Compiled after baselines.wgsl. divergence.cu has the same kernels.

fn octave_noise(index: u32, pixel: vec2u) -> f32 {
    let octave = plans[which].octaves[index];
    let position = vec3(locate(octave, pixel), octave.z);
    let d = vec3(fraction(position.x), fraction(position.y), fraction(position.z));
    return perlin((plans[which].first_table + index) * 256u, position >> vec3(24u), d);
}

// Three branches of equal length: fBm, billows, and billows turned upside down. Each has a loop of its own,
// so threads in different branches have no instruction in common.
fn branching_field(id: vec3u, branch: u32) {
    which = id.z;
    if id.x >= plans[which].size.x { return; }
    var sum = 0.0;
    if branch == 0u {
        for (var k = 0u; k < plans[which].octave_count; k++) {
            sum += plans[which].octaves[k].amplitude * saturate(0.5 * octave_noise(k, id.xy) + 0.5);
        }
    } else if branch == 1u {
        for (var k = 0u; k < plans[which].octave_count; k++) {
            sum += plans[which].octaves[k].amplitude * saturate(abs(octave_noise(k, id.xy)));
        }
    } else {
        for (var k = 0u; k < plans[which].octave_count; k++) {
            sum += plans[which].octaves[k].amplitude * saturate(1.0 - abs(octave_noise(k, id.xy)));
        }
    }
    store(id.xy, sum);
}

// A workgroup lies within one row, so its threads all take the same branch.
@compute @workgroup_size(COLUMNS)
fn branch_by_row(@builtin(global_invocation_id) id: vec3u) {
    branching_field(id, id.y % 3u);
}

@compute @workgroup_size(COLUMNS)
fn branch_by_column(@builtin(global_invocation_id) id: vec3u) {
    branching_field(id, id.x % 3u);
}
