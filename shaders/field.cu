// One Perlin field per launch. field.wgsl is the same kernel in WGSL, with its functions in the
// same order; src/perlin/plan.rs describes the structs, and docs/method.md the three steps.
// After a change, run shaders/build-ptx.

struct __align__(16) Corner { float gx, gy, c; unsigned hash; };

struct __align__(16) Octave {
    uint2 origin, step, step_low;
    float frequency, amplitude;
    unsigned z;
};

struct FieldPlan {
    uint2 size;
    float2 step;
    uint2 warp_layer;
    float2 warp_strength;
    unsigned layer, octave_count, first_table;
    float bias;
    Octave octaves[12];
};
static_assert(sizeof(FieldPlan) == 624, "src/backend/cuda/driver.rs asserts the same size");

enum Fractal { FBM, BILLOW, RIDGED };

// A block is this many columns wide, and a thread owns a strip of rows in its column.
constexpr unsigned COLUMNS = 64;
constexpr unsigned FLAT_ROWS = 16;
constexpr unsigned WARPED_ROWS = 8;

#define INLINE __device__ __forceinline__
#define BINDINGS const FieldPlan plan, const Corner *__restrict__ tables, cudaSurfaceObject_t fields

// 6t⁵ - 15t⁴ + 10t³, written about its middle: in f32 that loses a tenth as much to rounding.
INLINE float fade(float t) {
    const float s = t - 0.5f, square = s * s;
    return 0.5f + s * (1.875f + square * (square * 6.0f - 5.0f));
}

INLINE float mix(float a, float b, float weight) {
    return a + weight * (b - a);
}

// Fixed-point: eight bits of cell, then the fraction.
INLINE uint2 locate(const Octave &octave, unsigned x, unsigned y) {
    return {octave.origin.x + x * octave.step.x + (x * octave.step_low.x >> 16),
            octave.origin.y + y * octave.step.y + (y * octave.step_low.y >> 16)};
}

INLINE float fraction(unsigned position) {
    return float(position & 0xffffff) * (1.0f / 16777216.0f);
}

// Octaves are added from fine to coarse, which turns ridged's running weight into a product.
template <Fractal FRACTAL> INLINE float accumulate(float sum, float noise, float amplitude) {
    if (FRACTAL == FBM) return sum + amplitude * fminf(fmaxf(noise, -1.0f), 1.0f);
    if (FRACTAL == BILLOW) return sum + amplitude * __saturatef(fabsf(noise));
    const float ridge = __saturatef(1.0f - fabsf(noise));
    return (sum + amplitude) * ridge * ridge;
}

INLINE float2 push(const FieldPlan &plan, cudaSurfaceObject_t fields, unsigned x, unsigned y) {
    return {plan.warp_strength.x * surf2DLayeredread<float>(fields, 4 * x, y, plan.warp_layer.x, cudaBoundaryModeClamp),
            plan.warp_strength.y * surf2DLayeredread<float>(fields, 4 * x, y, plan.warp_layer.y, cudaBoundaryModeClamp)};
}

INLINE void store(const FieldPlan &plan, cudaSurfaceObject_t fields, unsigned x, unsigned y, float sum) {
    if (x < plan.size.x && y < plan.size.y) surf2DLayeredwrite(sum + plan.bias, fields, 4 * x, y, plan.layer);
}

// A cell's four corners, each as (gx, gy, c) with dx and dy counted from the top left one.
struct Cell { float3 top_left, top_right, bottom_left, bottom_right; };

INLINE float3 corner(const Corner *table, unsigned index, bool right, bool bottom) {
    const float4 entry = __ldg(reinterpret_cast<const float4 *>(table + (index & 255)));
    return {entry.x, entry.y, entry.z - (right ? entry.x : 0.0f) - (bottom ? entry.y : 0.0f)};
}

// Step 1 was done on the host: the table's corners have z folded in.
INLINE Cell read_cell(const Corner *table, unsigned x, unsigned y) {
    const unsigned left = __ldg(&table[x & 255].hash), right = __ldg(&table[(x + 1) & 255].hash);
    return {corner(table, left ^ y, false, false), corner(table, right ^ y, true, false),
            corner(table, left ^ (y + 1), false, true), corner(table, right ^ (y + 1), true, true)};
}

INLINE float2 edge(float3 left, float3 right, float dx, float weight) {
    return {mix(left.z + left.x * dx, right.z + right.x * dx, weight), mix(left.y, right.y, weight)};
}

// Step 2: down one column of a cell, the noise is x + y·dy + fade(dy)·(z + w·dy).
INLINE float4 fold_x(const Cell &cell, float dx) {
    const float2 top = edge(cell.top_left, cell.top_right, dx, fade(dx));
    const float2 bottom = edge(cell.bottom_left, cell.bottom_right, dx, fade(dx));
    return {top.x, top.y, bottom.x - top.x, bottom.y - top.y};
}

INLINE float down_column(float4 column, float dy, float weight) {
    return column.x + column.y * dy + weight * (column.z + column.w * dy);
}

// What all columns of a block share, for each octave and row.
struct __align__(16) Row { float dy, weight; unsigned cell; };

template <Fractal FRACTAL> INLINE void flat_field(BINDINGS) {
    __shared__ Row rows[12 * FLAT_ROWS];
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * FLAT_ROWS;
    for (unsigned index = threadIdx.x; index < plan.octave_count * FLAT_ROWS; index += COLUMNS) {
        const unsigned y = locate(plan.octaves[index / FLAT_ROWS], 0, top + index % FLAT_ROWS).y;
        rows[index] = {fraction(y), fade(fraction(y)), y >> 24};
    }
    __syncthreads();

    float sums[FLAT_ROWS] = {};
#pragma unroll 1
    for (int index = plan.octave_count - 1; index >= 0; index--) {
        const Octave &octave = plan.octaves[index];
        const Corner *table = tables + (plan.first_table + index) * 256;
        const unsigned position = locate(octave, x, 0).x;
        unsigned cell_y;
        float4 column;
#pragma unroll
        for (unsigned r = 0; r < FLAT_ROWS; r++) {
            const Row row = rows[index * FLAT_ROWS + r];
            if (r == 0 || row.cell != cell_y) {
                cell_y = row.cell;
                column = fold_x(read_cell(table, position >> 24, cell_y), fraction(position));
            }
            sums[r] = accumulate<FRACTAL>(sums[r], down_column(column, row.dy, row.weight), octave.amplitude);
        }
    }
#pragma unroll
    for (unsigned r = 0; r < FLAT_ROWS; r++) store(plan, fields, x, top + r, sums[r]);
}

template <Fractal FRACTAL> INLINE void warped_field(BINDINGS) {
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * WARPED_ROWS;
    float2 points[WARPED_ROWS];
#pragma unroll
    for (unsigned r = 0; r < WARPED_ROWS; r++) {
        const float2 pushed = push(plan, fields, x, top + r);
        // Counted from the strip's first pixel, so that they stay small enough for f32.
        points[r] = {pushed.x, r * plan.step.y + pushed.y};
    }

    float sums[WARPED_ROWS] = {};
#pragma unroll 1
    for (int index = plan.octave_count - 1; index >= 0; index--) {
        const Octave &octave = plan.octaves[index];
        const Corner *table = tables + (plan.first_table + index) * 256;
        const uint2 origin = locate(octave, x, top);
        float2 held;
        Cell cell;
#pragma unroll
        for (unsigned r = 0; r < WARPED_ROWS; r++) {
            const float2 point = {points[r].x * octave.frequency + fraction(origin.x),
                                  points[r].y * octave.frequency + fraction(origin.y)};
            const float2 whole = {floorf(point.x), floorf(point.y)};
            // The pixel below is usually in the same cell.
            if (r == 0 || whole.x != held.x || whole.y != held.y) {
                held = whole;
                cell = read_cell(table, (origin.x >> 24) + int(whole.x), (origin.y >> 24) + int(whole.y));
            }
            const float dx = point.x - whole.x, dy = point.y - whole.y;
            sums[r] = accumulate<FRACTAL>(sums[r], down_column(fold_x(cell, dx), dy, fade(dy)), octave.amplitude);
        }
    }
#pragma unroll
    for (unsigned r = 0; r < WARPED_ROWS; r++) store(plan, fields, x, top + r, sums[r]);
}

// One entry point for each fractal, as WGSL has one pipeline for each.
#define ENTRY_POINTS(NAME, FUNCTION, ...)                                                                   \
    extern "C" __global__ void NAME##_fbm(BINDINGS) { FUNCTION<FBM __VA_ARGS__>(plan, tables, fields); }       \
    extern "C" __global__ void NAME##_billow(BINDINGS) { FUNCTION<BILLOW __VA_ARGS__>(plan, tables, fields); } \
    extern "C" __global__ void NAME##_ridged(BINDINGS) { FUNCTION<RIDGED __VA_ARGS__>(plan, tables, fields); }

ENTRY_POINTS(flat_field, flat_field)
ENTRY_POINTS(warped_field, warped_field)
