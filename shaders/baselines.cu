// What field.cu is measured against. Compiled after it. baselines.wgsl has the same kernels.

INLINE unsigned permute(const Corner *table, unsigned index) {
    return __ldg(&table[index & 255].hash);
}

// Perlin's twelve edge directions. Each mask has one bit for each of the sixteen hashes.
INLINE float gradient(unsigned hash, float dx, float dy, float dz) {
    const unsigned bit = 1u << (hash & 15);
    const float u = bit & 0x30ff ? dx : dy, v = bit & 0x300f ? dy : dz;
    return (bit & 0xeaaa ? -u : u) + (bit & 0x8ccc ? -v : v);
}

INLINE float along_z(const Corner *table, unsigned hash, unsigned z, float dx, float dy, float dz) {
    const float near = gradient(permute(table, hash ^ z), dx, dy, dz);
    const float far = gradient(permute(table, hash ^ (z + 1)), dx, dy, dz - 1.0f);
    return mix(near, far, fade(dz));
}

INLINE float along_y(const Corner *table, unsigned hash, uint3 cell, float dx, float dy, float dz) {
    const float top = along_z(table, permute(table, hash ^ cell.y), cell.z, dx, dy, dz);
    const float bottom = along_z(table, permute(table, hash ^ (cell.y + 1)), cell.z, dx, dy - 1.0f, dz);
    return mix(top, bottom, fade(dy));
}

INLINE float perlin(const Corner *table, uint3 cell, float3 d) {
    const float left = along_y(table, permute(table, cell.x), cell, d.x, d.y, d.z);
    const float right = along_y(table, permute(table, cell.x + 1), cell, d.x - 1.0f, d.y, d.z);
    return 1.1547005f * mix(left, right, fade(d.x));
}

// The textbook kernel: a thread a pixel, eight hashes an octave.
template <Fractal FRACTAL, bool WARPED> INLINE void textbook_field(BINDINGS) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= plan.size.x || y >= plan.size.y) return;
    const float2 pushed = WARPED ? push(plan, fields, x, y) : float2{0.0f, 0.0f};
    float sum = 0.0f;
    for (int index = plan.octave_count - 1; index >= 0; index--) {
        const Octave &octave = plan.octaves[index];
        const uint2 position = locate(octave, x, y);
        uint3 cell = {position.x >> 24, position.y >> 24, octave.z >> 24};
        float3 d = {fraction(position.x), fraction(position.y), fraction(octave.z)};
        if (WARPED) {
            const float2 point = {d.x + pushed.x * octave.frequency, d.y + pushed.y * octave.frequency};
            cell = {cell.x + int(floorf(point.x)), cell.y + int(floorf(point.y)), cell.z};
            d = {point.x - floorf(point.x), point.y - floorf(point.y), d.z};
        }
        const float noise = perlin(tables + (plan.first_table + index) * 256, cell, d);
        sum = accumulate<FRACTAL>(sum, rescale<FRACTAL>(noise), octave.amplitude);
    }
    store<FRACTAL>(plan, fields, x, y, sum);
}

// The floor: every pixel written, nothing computed.
template <Fractal FRACTAL> INLINE void fill_field(BINDINGS) {
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, bottom = min((blockIdx.y + 1) * FLAT_ROWS, plan.size.y);
    for (unsigned y = blockIdx.y * FLAT_ROWS; y < bottom; y += 2) store_two_rows<FRACTAL>(plan, fields, x, y, x + y, x - y);
}

ENTRY_POINTS(textbook_field, textbook_field, , false)
ENTRY_POINTS(textbook_field_warped, textbook_field, , true)
ENTRY_POINTS(fill_field, fill_field)
