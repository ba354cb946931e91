// Keeps the GPU occupied for a chosen time. One small workgroup is enough, because drivers set the
// clocks by the share of the time in which any work is running.

struct Work { steps: u32, result: u32 }

@group(0) @binding(0) var<storage, read_write> work: Work;

@compute @workgroup_size(1)
fn stay_busy() {
    let steps = work.steps;
    var value = work.result;
    // Each step needs the one before, and the result is stored, so a compiler can leave none out.
    for (var step = 0u; step < steps; step++) {
        value = (value ^ (value >> 15u)) * 1664525u + step;
    }
    work.result = value;
}
