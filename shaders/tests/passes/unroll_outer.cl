//! pass unroll
//! has continue L0
//! drops continue L2
kernel void k(global uint *x, local uint *table) {
    uint s[2] = {x[0], x[1]}, c = 0;
    // This counter indexes nothing, though its loop carries an index.
    for (int pass = 0; pass < 18; pass++)
        for (int i = 0; i < 2; i++) s[i] ^= c = table[c + s[i]];
    x[0] = s[0] + s[1];
}
