// One work-item turns a frame of samples into two: a running sum, and the difference from the sample before.
kernel void process(global const short2 *frame, global short2 *sums, global short2 *differences, int count) {
    short2 sum = 0, previous = 0;
    for (int i = 0; i < count; i++) {
        sum += frame[i];
        sums[i] = sum;
        differences[i] = frame[i] - previous;
        previous = frame[i];
    }
}
