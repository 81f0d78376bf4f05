#include "lib/step.h"

typedef struct {
    int add;
} Settings;

kernel void shift(global uchar *out, global uchar *same, read_only image1d_t in, sampler_t sampler, Settings settings,
                  local int *tile, global int *absent) {
    int i = get_global_id(0);
    tile[get_local_id(0)] = read_imageui(in, sampler, i).x + i * STEP;
    out[i] = tile[get_local_id(0)] + settings.add + TWO + ONE + (absent != 0);
}
