// The kernels of the talk's `divergence` experiment. Compiled after baselines.cu. divergence.wgsl has the same kernels.

INLINE float octave_noise(const FieldPlan &plan, const Corner *tables, unsigned index, unsigned x, unsigned y) {
    const Octave &octave = plan.octaves[index];
    const uint2 position = locate(octave, x, y);
    const float3 d = {fraction(position.x), fraction(position.y), fraction(octave.z)};
    return perlin(tables + (plan.first_table + index) * 256, {position.x >> 24, position.y >> 24, octave.z >> 24}, d);
}

// Three branches of equal length: fBm, billows, and billows turned upside down. Each has a loop of its own,
// so threads in different branches have no instruction in common.
INLINE void branching_field(BINDINGS, bool by_column) {
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, y = blockIdx.y, branch = (by_column ? x : y) % 3;
    if (x >= plan.size.x) return;
    float sum = 0.0f;
    if (branch == 0) {
        for (unsigned k = 0; k < plan.octave_count; k++) {
            sum += plan.octaves[k].amplitude * __saturatef(0.5f * octave_noise(plan, tables, k, x, y) + 0.5f);
        }
    } else if (branch == 1) {
        for (unsigned k = 0; k < plan.octave_count; k++) {
            sum += plan.octaves[k].amplitude * __saturatef(fabsf(octave_noise(plan, tables, k, x, y)));
        }
    } else {
        for (unsigned k = 0; k < plan.octave_count; k++) {
            sum += plan.octaves[k].amplitude * __saturatef(1.0f - fabsf(octave_noise(plan, tables, k, x, y)));
        }
    }
    store<FBM>(plan, fields, x, y, sum);
}

// A block lies within one row, so its threads all take the same branch.
extern "C" __global__ void branch_by_row_fbm(BINDINGS) { branching_field(plan, tables, fields, false); }

extern "C" __global__ void branch_by_column_fbm(BINDINGS) { branching_field(plan, tables, fields, true); }
