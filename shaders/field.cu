// One Perlin field per launch. field.wgsl is the same kernel in WGSL, with its functions in the
// same order; src/field/plan.rs describes the structs, and docs/method.md the three steps.
// After a change, run shaders/build-ptx.

struct __align__(16) Corner { float gx, gy, c; unsigned hash; };

struct __align__(16) Octave {
    uint2 origin, step, step_low;
    float frequency, amplitude;
    unsigned z;
};

struct Enlargement { uint2 start; unsigned step; unsigned short sheet, layer; };

struct FieldPlan {
    uint2 size;
    float2 step;
    uint2 warp_layer;
    float2 warp_strength;
    unsigned layer, octave_count, first_table;
    float bias;
    Octave octaves[12];
    Enlargement coarse;
};
static_assert(sizeof(FieldPlan) == 640, "src/backend/cuda/ptx.rs asserts the same size");

enum Fractal { FBM, BILLOW, RIDGED };

// A block is this many columns wide, and a thread owns a strip of rows in its column.
constexpr unsigned COLUMNS = 64;
constexpr unsigned FLAT_ROWS = 48;
constexpr unsigned WARPED_ROWS = 6;
constexpr unsigned ENLARGED_ROWS = 32;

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

// A GPU clamps to [0, 1] for free, so fBm's noise is scaled and shifted into that range.
template <Fractal FRACTAL> constexpr float SCALE = FRACTAL == FBM ? 0.5f : 1.0f;

template <Fractal FRACTAL> INLINE float rescale(float noise) {
    return FRACTAL == FBM ? 0.5f * noise + 0.5f : noise;
}

// Octaves are added from fine to coarse, which turns ridged's running weight into a product.
template <Fractal FRACTAL> INLINE float accumulate(float sum, float rescaled, float amplitude) {
    if (FRACTAL == FBM) return sum + amplitude * __saturatef(rescaled);
    if (FRACTAL == BILLOW) return sum + amplitude * __saturatef(fabsf(rescaled));
    const float ridge = __saturatef(1.0f - fabsf(rescaled));
    return (sum + amplitude) * ridge * ridge;
}

INLINE float2 push(const FieldPlan &plan, cudaSurfaceObject_t fields, unsigned x, unsigned y) {
    return {plan.warp_strength.x * surf2DLayeredread<float>(fields, 4 * x, y, plan.warp_layer.x, cudaBoundaryModeClamp),
            plan.warp_strength.y * surf2DLayeredread<float>(fields, 4 * x, y, plan.warp_layer.y, cudaBoundaryModeClamp)};
}

template <Fractal FRACTAL> INLINE float finish(float sum) {
    return sum * (1.0f / SCALE<FRACTAL>) - 1.0f;
}

template <Fractal FRACTAL>
INLINE void store(const FieldPlan &plan, cudaSurfaceObject_t fields, unsigned x, unsigned y, float sum) {
    surf2DLayeredwrite(finish<FRACTAL>(sum), fields, 4 * x, y, plan.layer);
}

// Neighbouring threads trade a value, so that each writes two texels of one row at once. A texture
// keeps pairs of rows together, and this fills whole memory sectors. WGSL has no such store.
template <Fractal FRACTAL>
INLINE void store_two_rows(const FieldPlan &plan, cudaSurfaceObject_t fields, unsigned x, unsigned y, float upper, float lower) {
    const bool odd = x & 1;
    const float traded = __shfl_xor_sync(~0u, odd ? upper : lower, 1);
    const float2 pair = {finish<FRACTAL>(odd ? traded : upper), finish<FRACTAL>(odd ? lower : traded)};
    // The surface drops what falls outside it. Its width is even, so no pair straddles the edge.
    surf2DLayeredwrite(pair, fields, 4 * (x - odd), y + odd, plan.layer, cudaBoundaryModeZero);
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

template <Fractal FRACTAL> INLINE float4 column_at(const Corner *table, uint2 position) {
    const float4 column = fold_x(read_cell(table, position.x >> 24, position.y >> 24), fraction(position.x));
    return {rescale<FRACTAL>(column.x), column.y * SCALE<FRACTAL>, column.z * SCALE<FRACTAL>, column.w * SCALE<FRACTAL>};
}

// What all columns of a block share: each row's dy and fade(dy) in each octave. Returns a bit for
// each octave in which the next row is in another cell.
template <int OCTAVES> INLINE unsigned describe_row(const FieldPlan &plan, float2 *row, unsigned y) {
    unsigned crossing = 0;
#pragma unroll
    for (int k = 0; k < OCTAVES; k++) {
        const unsigned position = locate(plan.octaves[k], 0, y).y;
        row[k] = {fraction(position), fade(fraction(position))};
        crossing |= unsigned((position ^ locate(plan.octaves[k], 0, y + 1).y) >> 24 != 0) << k;
    }
    return crossing;
}

// OCTAVES is the field's count, rounded up: loops over a constant unroll, and their arrays become
// registers. The added octaves have no amplitude; any table will do for them.
template <Fractal FRACTAL, int OCTAVES> INLINE void flat_field(BINDINGS) {
    __shared__ __align__(16) float2 rows[FLAT_ROWS][OCTAVES];
    __shared__ unsigned crossings[FLAT_ROWS];
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * FLAT_ROWS;
    const auto table = [&](unsigned k) { return tables + (plan.first_table + min(k, plan.octave_count - 1)) * 256; };
    float4 columns[OCTAVES];
#pragma unroll
    for (int k = 0; k < OCTAVES; k++) columns[k] = column_at<FRACTAL>(table(k), locate(plan.octaves[k], x, top));
    if (threadIdx.x < FLAT_ROWS) crossings[threadIdx.x] = describe_row<OCTAVES>(plan, rows[threadIdx.x], top + threadIdx.x);
    __syncthreads();

    unsigned crossing = 0;
    const auto sum_of_row = [&](unsigned r) {
        if (crossing) {
#pragma unroll
            for (int k = 0; k < OCTAVES; k++) {
                if (crossing >> k & 1) columns[k] = column_at<FRACTAL>(table(k), locate(plan.octaves[k], x, top + r));
            }
        }
        crossing = crossings[r];
        float sum = 0.0f;
#pragma unroll
        for (int k = OCTAVES - 1; k >= 0; k--) {
            const float noise = down_column(columns[k], rows[r][k].x, rows[r][k].y);
            sum = accumulate<FRACTAL>(sum, noise, plan.octaves[k].amplitude);
        }
        return sum;
    };
    const unsigned count = min(FLAT_ROWS, plan.size.y - top);
#pragma unroll 1
    for (unsigned r = 0; r < count; r += 2) {
        const float upper = sum_of_row(r), lower = sum_of_row(r + 1);
        store_two_rows<FRACTAL>(plan, fields, x, top + r, upper, lower);
    }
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
            const float noise = down_column(fold_x(cell, dx), dy, fade(dy));
            sums[r] = accumulate<FRACTAL>(sums[r], rescale<FRACTAL>(noise), octave.amplitude);
        }
    }
#pragma unroll
    for (unsigned r = 0; r < WARPED_ROWS; r++) {
        if (x < plan.size.x && top + r < plan.size.y) store<FRACTAL>(plan, fields, x, top + r, sums[r]);
    }
}

// Lagrange's, for a point that is some fine samples beyond a coarse one.
INLINE float4 cubic_weights(const FieldPlan &plan, unsigned beyond) {
    const float t = __fdividef(beyond, plan.coarse.step), inner = t * (1.0f - t) * (1.0f / 6.0f), outer = (1.0f + t) * (2.0f - t) * 0.5f;
    return {inner * (t - 2.0f), outer * (1.0f - t), outer * t, inner * (-1.0f - t)};
}

INLINE float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// A cubic each way through a coarser sheet. Going down, a thread reads each coarse row once.
extern "C" __global__ void enlarged_field_fbm(const FieldPlan plan, cudaSurfaceObject_t coarse, cudaSurfaceObject_t fields) {
    const unsigned x = blockIdx.x * COLUMNS + threadIdx.x, top = blockIdx.y * ENLARGED_ROWS, step = plan.coarse.step;
    if (x >= plan.size.x) return;
    const uint2 place = {plan.coarse.start.x + x, plan.coarse.start.y + top};
    const unsigned left = place.x / step;
    unsigned next = place.y / step, beyond = place.y % step;
    const float4 across = cubic_weights(plan, place.x % step);
    float4 held = {};
    const auto sample = [&](unsigned tap) { return surf2DLayeredread<float>(coarse, 4 * (left + tap), next, plan.coarse.layer); };
    const auto move_down = [&] {
        held = {held.y, held.z, held.w, dot(across, {sample(0), sample(1), sample(2), sample(3)})};
        next++;
    };
    for (unsigned tap = 0; tap < 4; tap++) move_down();
    for (unsigned y = top; y < min(top + ENLARGED_ROWS, plan.size.y); y++, beyond++) {
        if (beyond == step) {
            beyond = 0;
            move_down();
        }
        surf2DLayeredwrite(dot(held, cubic_weights(plan, beyond)), fields, 4 * x, y, plan.layer);
    }
}

// One entry point for each fractal, as WGSL has one pipeline for each.
#define ENTRY_POINTS(NAME, FUNCTION, ...)                                                                   \
    extern "C" __global__ void NAME##_fbm(BINDINGS) { FUNCTION<FBM __VA_ARGS__>(plan, tables, fields); }       \
    extern "C" __global__ void NAME##_billow(BINDINGS) { FUNCTION<BILLOW __VA_ARGS__>(plan, tables, fields); } \
    extern "C" __global__ void NAME##_ridged(BINDINGS) { FUNCTION<RIDGED __VA_ARGS__>(plan, tables, fields); }

ENTRY_POINTS(flat_field_2, flat_field, , 2)
ENTRY_POINTS(flat_field_4, flat_field, , 4)
ENTRY_POINTS(flat_field_6, flat_field, , 6)
ENTRY_POINTS(flat_field_8, flat_field, , 8)
ENTRY_POINTS(flat_field_12, flat_field, , 12)
ENTRY_POINTS(warped_field, warped_field)
