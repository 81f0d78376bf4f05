double2 turn(double2 a, double angle) {
    double cosine, sine = sincos(angle, &cosine);
    return (double2)(a.x * cosine - a.y * sine, a.x * sine + a.y * cosine);
}

// One radix-4 Stockham pass over a transform of four points for each work-item.
kernel void pass(global const double2 *in, global double2 *out, uint span) {
    uint id = get_global_id(0), quarter = get_global_size(0), k = id & (span - 1), to = 4 * (id - k) + k;
    double angle = -M_PI_2 * k / span;
    double2 a = in[id], b = turn(in[id + quarter], angle);
    double2 c = turn(in[id + 2 * quarter], 2 * angle), d = turn(in[id + 3 * quarter], 3 * angle);
    double2 odd = (double2)(b.y - d.y, d.x - b.x);
    out[to] = (a + c) + (b + d);
    out[to + span] = (a - c) + odd;
    out[to + 2 * span] = (a + c) - (b + d);
    out[to + 3 * span] = (a - c) - odd;
}
