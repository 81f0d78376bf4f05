// The scenarios that only a page has. scenarios.c includes this.
#include <emscripten.h>
#include <emscripten/eventloop.h>
#include <emscripten/heap.h>
#include <sched.h>

#define BROWSER_SCENARIOS                                                                                        \
    SCENARIO(responsive) SCENARIO(memory_growth) SCENARIO(main_loop) SCENARIO(overlapping_calls) SCENARIO(widths) \
    SCENARIO(callback_stacks) SCENARIO(exit_in_callback) SCENARIO(many_launches) SCENARIO(deep_source)     \
    SCENARIO(result_after_main) SCENARIO(callback_after_main) SCENARIO(lost_device)

static cl_int read_word(cl_mem x, size_t offset) {
    cl_int value;
    OK(clEnqueueReadBuffer(queue, x, CL_TRUE, offset, 4, &value, 0, NULL, NULL));
    return value;
}

static void next_stage(void *data) { stage++; }

// Each loop ends only if the page's timers run while it waits.
static void responsive(void) {
    cl_mem x = buffer(0, 4, NULL);
    for (emscripten_set_timeout(next_stage, 20, NULL); stage < 1;) OK(launch(x, 1, 1, NULL) | clFinish(queue));
    for (emscripten_set_timeout(next_stage, 20, NULL); stage < 2;) sched_yield();
    OK(clReleaseMemObject(x));
}

// The memory grows with a read in flight, and the next transfers lie above 2 GiB, where JavaScript sees negative pointers.
static void memory_growth(void) {
    enum { WORDS = 1 << 18 };
    static cl_int low[WORDS];
    for (int i = 0; i < WORDS; i++) low[i] = i;
    cl_mem x = buffer(CL_MEM_COPY_HOST_PTR, sizeof low, low);
    OK(launch(x, 1, WORDS, NULL));
    OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, sizeof low, low, 0, NULL, NULL) | clFlush(queue));
    size_t before = emscripten_get_heap_size();
    void *volatile filler[] = {malloc(1 << 30), malloc(1 << 30)};
    cl_int *high = malloc(64 << 20);
    CHECK(filler[1] && (size_t)high > 1u << 31 && emscripten_get_heap_size() > before);
    OK(clFinish(queue));
    for (int i = 0; i < WORDS; i++) high[i] = 2 * low[i];
    OK(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, sizeof low, high, 0, NULL, NULL));
    OK(launch(x, 1, WORDS, NULL));
    OK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof low, high, 0, NULL, NULL));
    for (int i = 0; i < WORDS; i++) CHECK(high[i] == 2 * i + 3);

    size_t zero[3] = {0}, rows[3] = {4, 3, 1};
    SAYS(clEnqueueReadBufferRect(queue, x, CL_TRUE, zero, zero, rows, 0, 0, 1u << 31, 0, low, 0, NULL, NULL), CL_INVALID_VALUE, "address space");
    cl_ulong largest;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
    CHECK(largest == (size_t)largest);
    callbacks();
}

// JavaScript calls this, so it cannot wait. It can enqueue and poll.
static void frame(void *x) {
    static cl_event read;
    static cl_int value, untouched = -1;
    cl_int outcome;
    if (!read) {
        OK(launch(x, 5, 1, NULL));
        SAYS(clFinish(queue), CL_INVALID_OPERATION, "cannot be suspended");
        SAYS(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &untouched, 0, NULL, NULL), CL_INVALID_OPERATION, "JSPI_EXPORTS");
        OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, 4, &value, 0, NULL, &read) | usleep(100));
    }
    OK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL));
    if (outcome > CL_COMPLETE) return;
    CHECK(value == 5 && untouched == -1);
    emscripten_force_exit(0);
}

static void main_loop(void) { emscripten_set_main_loop_arg(frame, buffer(0, 4, NULL), 100, 1); }

// Waits with a frame on the stack, which nothing that runs meanwhile may touch.
__attribute__((noinline)) static void wait_with_frame(cl_int mark, int turns) {
    volatile cl_int marks[500];
    for (int i = 0; i < 500; i++) marks[i] = mark;
    cl_mem x = buffer(0, 4, NULL);
    for (int turn = 1; turn <= turns; turn++) {
        OK(launch(x, mark, 1, NULL));
        CHECK(read_word(x, 0) == turn * mark);
    }
    for (int i = 0; i < 500; i++) CHECK(marks[i] == mark);
    OK(clReleaseMemObject(x));
}

EMSCRIPTEN_KEEPALIVE void on_click(int mark) {
    wait_with_frame(mark, 4);
    stage++;
}

// The page calls in, twice, while main waits.
static void overlapping_calls(void) {
    EM_ASM(setTimeout(() => { _on_click(100); _on_click(200); }));
    for (cl_int mark = 1; stage < 2; mark++) wait_with_frame(mark, 1);
}

static void slow_callback(cl_event event, cl_int outcome, void *data) {
    wait_with_frame(-1, 5);
    stage++;
}

// Main goes on, and uses its stack, while a callback waits.
static void callback_stacks(void) {
    for (int round = 1; round <= 2; round++) {
        cl_event marker;
        OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
        OK(clSetEventCallback(marker, CL_COMPLETE, slow_callback, NULL));
        OK(clReleaseEvent(marker));
        for (cl_int mark = 1; stage < round; mark++) {
            wait_with_frame(mark, round - 1);
            emscripten_sleep(1);
        }
    }
}

static void leave(cl_event event, cl_int outcome, void *data) { exit(7); }

static void exit_in_callback(void) {
    cl_event never = MAKE(clCreateUserEvent(context, &status)), marker;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, leave, NULL));
    clWaitForEvents(1, &never);
}

// The destructor reads this once main has returned.
static void result_after_main(void) {
    read_late = buffer(0, 4, NULL);
    OK(launch(read_late, 3, 1, NULL) | clRetainCommandQueue(queue));
}

static void check_and_leave(cl_event event, cl_int outcome, void *x) { emscripten_force_exit(read_word(x, 0)); }

static void callback_after_main(void) {
    cl_mem x = buffer(0, 4, NULL);
    cl_event done;
    OK(launch(x, 9, 1, &done));
    OK(clSetEventCallback(done, CL_COMPLETE, check_and_leave, x));
    emscripten_exit_with_live_runtime();
}

// The device goes as the read is submitted. The wait must end, and a new context must work.
static void lost_device(void) {
    cl_mem x = buffer(0, 4, NULL);
    cl_int value;
    EM_ASM({
        const create = GPUDevice.prototype.createCommandEncoder;
        GPUDevice.prototype.createCommandEncoder = function() {
            GPUDevice.prototype.createCommandEncoder = create;
            this.destroy();
            return create.call(this);
        };
    });
    OK(launch(x, 1, 1, NULL));
    CHECK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &value, 0, NULL, NULL) == CL_OUT_OF_RESOURCES);
    context = MAKE(clCreateContext(NULL, 1, &device, listen, NULL, &status));
    queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
    run_on(kernel_of("kernel void k(global int *x) { *x = 42; }"), &value, sizeof value, 1, 1);
    CHECK(value == 42);
}

// Runs before main, where nothing can wait. That must not spoil the later calls.
__attribute__((constructor)) static void early(void) {
    cl_uint count = 1;
    if (getenv("EARLY")) CHECK(clGetPlatformIDs(0, NULL, &count) == CL_PLATFORM_NOT_FOUND_KHR && count == 0);
}

// Enqueueing waits when it is far ahead, so the first of these is over before anything else has waited.
static void many_launches(void) {
    cl_mem x = buffer(0, 4, NULL);
    cl_int first = 0;
    OK(launch(x, 1, 1, NULL));
    OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, 4, &first, 0, NULL, NULL));
    for (int i = 1; i < 10000; i++) OK(launch(x, 1, 1, NULL));
    CHECK(first == 1 && read_word(x, 0) == 10000);
}

// The compiler recurses on the stack that JSPI gives it.
static void deep_source(void) {
    static char text[8000] = "kernel void k(global int *x) { *x = ";
    for (int i = 0; i < 200; i++) strcat(text, "1 + (");
    strcat(text, "*x");
    for (int i = 0; i < 200; i++) strcat(text, ")");
    cl_int value = 1;
    run_on(kernel_of(strcat(text, "; }")), &value, sizeof value, 1, 1);
    CHECK(value == 201);
    memset(strcpy(text, "int x = ") + 8, '(', 5000);
    CHECK(clBuildProgram(program_of(text), 0, NULL, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
}

// The arguments whose names begin with `wide` must each get one warning.
static void widths(void) {
    cl_program built = program_of(
        "struct counted { int a; size_t count; };\n"
        "typedef struct __attribute__((aligned(8))) { struct counted inner[2]; } outer;\n"
        "typedef struct node { global struct node *next; } list;\n"
        "typedef struct { ulong a[2 * sizeof(size_t)]; /* size_t *p; */ } plain;\n"
        "typedef ptrdiff_t distance;\n"
        "struct fixed { int a; };\n"
        "struct fixed make(global int *p) { return (struct fixed){*p}; }\n"
        "kernel void k(global struct counted *wide1, global outer *wide2, global list *wide3, global distance *wide4,\n"
        "  global int *global *wide5, global plain *fine1, global struct fixed *fine2, global ulong *fine3, long n) {}");
    OK(clBuildProgram(built, 0, NULL, "", NULL, NULL));
    OK(clReleaseKernel(MAKE(clCreateKernel(built, "k", &status))));
    long n = 0;
    SAYS(clSetKernelArg(kernel_in(built), 8, sizeof n, &n), CL_INVALID_ARG_SIZE, "4 bytes on this host");
}
