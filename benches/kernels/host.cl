kernel void tick(global uint *count) {
    if (get_global_id(0) == 0)
        count[0]++;
}
