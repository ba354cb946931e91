// What field.wgsl is measured against. Compiled after it. baselines.cu has the same kernels.

override WARPED: bool = false;

fn permute(table: u32, index: u32) -> u32 {
    return tables[table + (index & 255u)].hash;
}

// Perlin's twelve edge directions. Each mask has one bit for each of the sixteen hashes.
fn gradient(hash: u32, d: vec3f) -> f32 {
    let bit = 1u << (hash & 15u);
    let u = select(d.y, d.x, (bit & 0x30ffu) != 0u);
    let v = select(d.z, d.y, (bit & 0x300fu) != 0u);
    return select(u, -u, (bit & 0xeaaau) != 0u) + select(v, -v, (bit & 0x8cccu) != 0u);
}

fn along_z(table: u32, hash: u32, z: u32, d: vec3f) -> f32 {
    let near = gradient(permute(table, hash ^ z), d);
    let far = gradient(permute(table, hash ^ (z + 1u)), d - vec3(0.0, 0.0, 1.0));
    return mix(near, far, fade(d.z));
}

fn along_y(table: u32, hash: u32, cell: vec3u, d: vec3f) -> f32 {
    let top = along_z(table, permute(table, hash ^ cell.y), cell.z, d);
    let bottom = along_z(table, permute(table, hash ^ (cell.y + 1u)), cell.z, d - vec3(0.0, 1.0, 0.0));
    return mix(top, bottom, fade(d.y));
}

fn perlin(table: u32, cell: vec3u, d: vec3f) -> f32 {
    let left = along_y(table, permute(table, cell.x), cell, d);
    let right = along_y(table, permute(table, cell.x + 1u), cell, d - vec3(1.0, 0.0, 0.0));
    return 1.1547005 * mix(left, right, fade(d.x));
}

// The textbook kernel: a thread a pixel, eight hashes an octave.
@compute @workgroup_size(16, 8)
fn textbook_field(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    which = group.z;
    if any(id.xy >= plans[which].size) { return; }
    var pushed = vec2(0.0);
    if WARPED { pushed = push(id.xy); }
    var sum = 0.0;
    for (var index = plans[which].octave_count - 1u; index < 12u; index--) {
        let octave = plans[which].octaves[index];
        let position = vec3(locate(octave, id.xy), octave.z);
        var cell = position >> vec3(24u);
        var d = vec3(fraction(position.x), fraction(position.y), fraction(position.z));
        if WARPED {
            let point = d.xy + pushed * octave.frequency;
            cell += vec3(vec2u(vec2i(floor(point))), 0u);
            d = vec3(point - floor(point), d.z);
        }
        sum = accumulate(sum, rescale(perlin((plans[which].first_table + index) * 256u, cell, d)), octave.amplitude);
    }
    store(id.xy, sum);
}

// The floor: every pixel written, nothing computed.
@compute @workgroup_size(COLUMNS)
fn fill_field(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    which = group.z;
    if id.x >= plans[which].size.x { return; }
    let bottom = min((id.y + 1u) * FLAT_ROWS, plans[which].size.y);
    for (var y = id.y * FLAT_ROWS; y < bottom; y++) { store(vec2(id.x, y), f32(id.x + y)); }
}
