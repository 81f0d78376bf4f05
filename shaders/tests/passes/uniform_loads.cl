//! pass uniform-loads
//! target constant_cache drops_outside_stores
//! launch buffer buffer 3
//! adds cell.loadlane $weights.2
//! has cell.load $weights.1
//! wgsl var<uniform> weights2: array<vec4<u32>, 1>
kernel void k(global float *out, constant float *weights, int n) {
    float sum = 0;
    #pragma nounroll
    for (int i = 0; i < n; i++) sum += weights[4 * i + 1] * weights[get_global_id(0)];
    *out = sum;
}
