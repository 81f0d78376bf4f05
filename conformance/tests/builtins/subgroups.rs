use crate::RUNNERS;

#[test]
fn subgroups_work_with_or_without_the_hardwares() {
    let source = "kernel void test(global uint *out, global const uint *in) {
        local uint shared[256];
        uint lane = get_sub_group_local_id(), size = get_sub_group_size(), first = get_local_id(0) - lane;
        shared[first + lane] = lane + *in;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        bool right = shared[first + size - 1] == size - 1 + *in;
        right &= sub_group_reduce_add((long)lane << 32) == (long)(size * (size - 1) / 2) << 32;
        right &= sub_group_scan_exclusive_max((int)lane) == (lane ? (int)lane - 1 : INT_MIN);
        right &= sub_group_broadcast(lane + 0.5, size - 1) == size - 0.5;
        out[get_global_id(0)] = right;
    }";
    for runner in &*RUNNERS {
        let output = runner.run(source, &[7, 0, 0, 0], 100, 400).unwrap();
        assert_eq!(bytemuck::pod_collect_to_vec::<u8, u32>(&output), [1; 100]);
    }
}
