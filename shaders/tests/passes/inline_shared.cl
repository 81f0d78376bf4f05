//! pass inline
//! target shares_all_calls
//! adds @resume_at
//! has 0x12d687
void step(uint *state) { *state = *state * 1234567 + 1; }
kernel void k(global uint *out, uint state) {
    step(&state);
    if (state & 4) step(&state);
    *out = state;
}
