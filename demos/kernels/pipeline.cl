// A loader deals numbers to four compute units, which run by themselves, and a consumer collects their answers.
#pragma OPENCL EXTENSION cl_intel_channels : enable

#define UNITS 4

typedef struct {
    uint square;
    uint total;  // of all that the unit has ever been given
} answer;

channel uint questions[UNITS] __attribute__((depth(64)));
channel answer answers[UNITS] __attribute__((depth(64)));

__attribute__((max_global_work_dim(0)))
kernel void loader(global const uint *numbers, uint count) {
    for (uint i = 0; i < count; i++)
        write_channel_intel(questions[i % UNITS], numbers[i]);
}

__attribute__((max_global_work_dim(0)))
__attribute__((autorun))
__attribute__((num_compute_units(UNITS)))
kernel void unit() {
    uint id = get_compute_id(0), total = 0;
    while (1) {
        uint number = read_channel_intel(questions[id]);
        total += number;
        write_channel_intel(answers[id], (answer){number * number, total});
    }
}

__attribute__((max_global_work_dim(0)))
kernel void consumer(global uint *results, uint count) {
    for (uint i = 0; i < count; i++) {
        answer got = read_channel_intel(answers[i % UNITS]);
        results[i] = got.square ^ got.total;
    }
}
