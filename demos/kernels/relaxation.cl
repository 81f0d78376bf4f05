// One sweep of weighted Jacobi relaxation with a 27-point stencil. Build with -D REAL=float or -D REAL=double.
//
// The grid has a border of one cell, and the range covers the cells inside it. `tile` holds a work-group's cells with
// a border of their own.
kernel void sweep(global const REAL *grid, global REAL *next, local REAL *tile, REAL weight) {
    int3 place = (int3)(get_local_id(0), get_local_id(1), get_local_id(2));
    int3 group = (int3)(get_local_size(0), get_local_size(1), get_local_size(2));
    int3 corner = (int3)(get_global_id(0), get_global_id(1), get_global_id(2)) - place;
    int3 side = group + 2;
    int width = get_global_size(0) + 2, height = get_global_size(1) + 2;

    int first = (place.z * group.y + place.y) * group.x + place.x;
    for (int i = first; i < side.x * side.y * side.z; i += group.x * group.y * group.z) {
        int3 cell = corner + (int3)(i % side.x, i / side.x % side.y, i / (side.x * side.y));
        tile[i] = grid[(cell.z * height + cell.y) * width + cell.x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    REAL sum = 0;
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++)
                sum += tile[((place.z + z) * side.y + place.y + y) * side.x + place.x + x];
    REAL own = tile[((place.z + 1) * side.y + place.y + 1) * side.x + place.x + 1];
    int3 cell = corner + place + 1;
    next[(cell.z * height + cell.y) * width + cell.x] = (1 - weight) * own + weight * (sum - own) / 26;
}
