// A matrix product with no local memory, as tensor libraries generate it: each work-item keeps 4 x 4 sums in registers.
// A row has 2048 elements, and a work-group makes 32 rows of 64.
#define ROW 512

kernel void product(global const float4 *a, global const float4 *b, global float4 *out) {
    int group = get_group_id(0), item = get_local_id(0);
    int row = group / 32 * 32 + item % 8 * 4, column = group % 32 * 16 + item / 8;
    float4 sums[4] = {0};
    for (int k = 0; k < ROW; k++)
        for (int i = 0; i < 4; i++) {
            float4 x = a[(row + i) * ROW + k];
            global const float4 *y = b + 4 * k * ROW + column;
            sums[i] = sums[i] + x.x * y[0] + x.y * y[ROW] + x.z * y[2 * ROW] + x.w * y[3 * ROW];
        }
    for (int i = 0; i < 4; i++)
        out[(row + i) * ROW + column] = sums[i];
}
