// How the host's cost grows with the number of objects. Prints a table, and fails if ten times as many cost more
// than fifteen times as much. Each figure is the least of three runs, in the process's CPU time.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OK(call) ((call) == CL_SUCCESS ? (void)0 : (fprintf(stderr, "line %d: %s failed\n", __LINE__, #call), exit(2)))
#define MAKE(call) ({ __auto_type made = (call); OK(status); made; })

enum { MAX_COUNT = 100000, MAX_GROWTH = 15, RUNS = 3 };

static cl_int status;
static cl_context context;
static cl_command_queue in_order, out_of_order;
static cl_mem target, buffers[MAX_COUNT];
static cl_event events[MAX_COUNT];
static void *pointers[MAX_COUNT];
static const cl_int zeros[16];

static void fill(cl_command_queue queue, cl_mem buffer, int waits, const cl_event *after) {
    OK(clEnqueueFillBuffer(queue, buffer, zeros, 4, 0, 4, waits, after, NULL));
}

static void many_buffers(int count) {
    for (int i = 0; i < count; i++) {
        buffers[i] = MAKE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, (void *)zeros, &status));
        fill(in_order, buffers[i], 0, NULL);
    }
    OK(clFinish(in_order));
    for (int i = 0; i < count; i++) OK(clReleaseMemObject(buffers[i]));
    // Released memory goes back to the pool with the next command.
    fill(in_order, target, 0, NULL);
    OK(clFinish(in_order));
}

static void complete(int i) { OK(clSetUserEventStatus(events[i], CL_COMPLETE) | clReleaseEvent(events[i])); }

static void held_commands(int count) {
    for (int i = 0; i < count; i++) {
        events[i] = MAKE(clCreateUserEvent(context, &status));
        fill(out_of_order, target, 1, &events[i]);
    }
    while (count--) complete(count);
    OK(clFinish(out_of_order));
}

static void wait_list(int count) {
    for (int i = 0; i < count; i++) events[i] = MAKE(clCreateUserEvent(context, &status));
    fill(in_order, target, count, events);
    for (int i = 0; i < count; i++) complete(i);
    OK(clFinish(in_order));
}

static void live_maps(int count) {
    for (int i = 0; i < count; i++)
        pointers[i] = MAKE(clEnqueueMapBuffer(in_order, target, CL_FALSE, CL_MAP_WRITE, 4 * i, 4, 0, NULL, NULL, &status));
    OK(clFinish(in_order));
    for (int i = 0; i < count; i++) OK(clEnqueueUnmapMemObject(in_order, target, pointers[i], 0, NULL, NULL));
    OK(clFinish(in_order));
}

static double milliseconds(void (*work)(int), int count) {
    double least = 0;
    for (int run = 0; run < RUNS; run++) {
        clock_t start = clock();
        work(count);
        double spent = 1e3 * (clock() - start) / CLOCKS_PER_SEC;
        if (run == 0 || spent < least) least = spent;
    }
    return least;
}

// Usage: growth [PART OF A ROW'S NAME]
int main(int argc, char **argv) {
    cl_platform_id platform;
    cl_device_id device;
    OK(clGetPlatformIDs(1, &platform, NULL) | clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    in_order = MAKE(clCreateCommandQueue(context, device, 0, &status));
    out_of_order = MAKE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    target = MAKE(clCreateBuffer(context, 0, 4 * MAX_COUNT, NULL, &status));

    const struct { const char *name; void (*work)(int); } rows[] = {
        {"Held commands", held_commands}, {"Events in a wait list", wait_list}, {"Live maps", live_maps}, {"Buffers", many_buffers}};
    int too_steep = 0;
    printf("| Milliseconds | 1,000 | 10,000 | 100,000 | Steepest step |\n|---|---|---|---|---|\n");
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        if (argc > 1 && !strstr(rows[row].name, argv[1])) continue;
        double before = 0, steepest = 0;
        printf("| %s |", rows[row].name);
        for (int count = MAX_COUNT / 100; count <= MAX_COUNT; count *= 10) {
            double spent = milliseconds(rows[row].work, count);
            if (before > 0 && spent / before > steepest) steepest = spent / before;
            printf(" %.1f |", before = spent);
            fflush(stdout);
        }
        printf(" %.1f times |\n", steepest);
        too_steep |= steepest > MAX_GROWTH;
    }
    return too_steep;
}
