// Ordinary OpenCL programs, each a function. Usage: scenarios NAME
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\nlast message: %s\n", __LINE__, #condition, heard), exit(1)))
#define OK(call) CHECK((call) == CL_SUCCESS)
#define SAYS(call, code, words) (CHECK((call) == (code)), CHECK(strstr(heard, words)))
#define MAKE(call) ({ __auto_type made = (call); OK(status); made; })

static const char *source =
    "kernel void add(global int *x, int by) { x[get_global_id(0)] += by; }\n"
    "kernel void spin(global uint *x) { for (uint n = *x; n; n--) *x = *x * 3 + n; }\n"
    "kernel void say(int n) { printf(\"kernel %d\\n\", n); }\n";
static char heard[1024];
static cl_int status;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel add;

static void listen(const char *message, const void *detail, size_t size, void *data) {
    snprintf(heard, sizeof heard, "%s", message);
    if (!strncmp(message, "leak", 4)) printf("%s heard %s\n", data ? (char *)data : "main", message);
}

static cl_mem buffer(cl_mem_flags flags, size_t size, void *host) { return MAKE(clCreateBuffer(context, flags, size, host, &status)); }

static cl_int launch(cl_mem x, cl_int by, size_t items, cl_event *event) {
    OK(clSetKernelArg(add, 0, sizeof x, &x));
    OK(clSetKernelArg(add, 1, sizeof by, &by));
    return clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, 0, NULL, event);
}

static cl_program program_of(const char *text) { return MAKE(clCreateProgramWithSource(context, 1, &text, NULL, &status)); }

// The kernel `k` of a program, which it takes over.
static cl_kernel kernel_in(cl_program built) {
    cl_kernel kernel = MAKE(clCreateKernel(built, "k", &status));
    OK(clReleaseProgram(built));
    return kernel;
}

static cl_kernel kernel_of(const char *text) {
    cl_program built = program_of(text);
    OK(clBuildProgram(built, 0, NULL, "", NULL, NULL));
    return kernel_in(built);
}

// Runs a kernel whose first argument is a copy of `data`, reads that back, and releases the kernel.
static void run_on(cl_kernel kernel, void *data, size_t size, size_t items, size_t group) {
    cl_mem x = buffer(CL_MEM_COPY_HOST_PTR, size, data);
    OK(clSetKernelArg(kernel, 0, sizeof x, &x));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, size, data, 0, NULL, NULL));
    OK(clReleaseMemObject(x) | clReleaseKernel(kernel));
}

static void handles(void) {
    cl_mem x = buffer(0, 64, NULL), gone = buffer(0, 64, NULL), wild = (cl_mem)0x1230;
    OK(clReleaseMemObject(gone));
    CHECK(clReleaseMemObject(gone) == CL_INVALID_MEM_OBJECT);
    SAYS(clSetKernelArg(add, 0, sizeof gone, &gone), CL_INVALID_MEM_OBJECT, "has been released");
    SAYS(clSetKernelArg(add, 0, sizeof wild, &wild), CL_INVALID_MEM_OBJECT, "0x1230 is not a cl_mem");
    SAYS(clEnqueueCopyBuffer(queue, x, NULL, 0, 0, 4, 0, NULL, NULL), CL_INVALID_MEM_OBJECT, "null");
    SAYS(clFinish((cl_command_queue)x), CL_INVALID_COMMAND_QUEUE, "not a cl_command_queue");
    SAYS(clEnqueueMarkerWithWaitList(queue, 1, (cl_event *)&x, NULL), CL_INVALID_EVENT_WAIT_LIST, "not a cl_event");
    SAYS(clEnqueueReadBuffer(queue, x, CL_TRUE, 60, 8, heard, 0, NULL, NULL), CL_INVALID_VALUE, "8 bytes at offset 60");
    SAYS(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_INVALID_OPERATION, "kernel objects");
    SAYS(clEnqueueSVMUnmap(queue, heard, 0, NULL, NULL), CL_INVALID_VALUE, "no shared virtual memory");
    CHECK(!clCreatePipe(context, 0, 4, 4, NULL, &status) && status == CL_INVALID_OPERATION);
    size_t global = 10, local = 4;
    OK(launch(x, 1, 16, NULL));
    OK(clEnqueueNDRangeKernel(queue, add, 2, NULL, NULL, NULL, 0, NULL, NULL));
    SAYS(clEnqueueNDRangeKernel(queue, add, 1, NULL, &global, &local, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE,
         "local size 4 does not divide the global size 10");
    OK(clReleaseMemObject(x));
}

// A write must see what an earlier read puts in the same host memory, though neither blocks.
static void relay(void) {
    cl_int first = 5, between = 0, last = 0;
    cl_mem a = buffer(CL_MEM_COPY_HOST_PTR, 4, &first), b = buffer(0, 4, NULL);
    OK(launch(a, 2, 1, NULL));
    OK(clEnqueueReadBuffer(queue, a, CL_FALSE, 0, 4, &between, 0, NULL, NULL));
    OK(clEnqueueWriteBuffer(queue, b, CL_FALSE, 0, 4, &between, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, 4, &last, 0, NULL, NULL));
    CHECK(last == 7);
    OK(clReleaseMemObject(a) | clReleaseMemObject(b));
}

static void maps(void) {
    cl_int host[64] = {[33] = 1};
    cl_mem whole = buffer(CL_MEM_USE_HOST_PTR, sizeof host, host);
    cl_mem part = MAKE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 16}, &status));
    OK(launch(part, 10, 4, NULL));
    cl_int *mapped = MAKE(clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE, 4, 8, 0, NULL, NULL, &status));
    CHECK(mapped == host + 33 && mapped[0] == 11);
    mapped[1] = 20;
    SAYS(clEnqueueUnmapMemObject(queue, whole, mapped, 0, NULL, NULL), CL_INVALID_VALUE, "not a map of this object");
    OK(clEnqueueUnmapMemObject(queue, part, mapped, 0, NULL, NULL));
    OK(launch(whole, 1, 64, NULL));
    mapped = MAKE(clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_READ, 0, sizeof host, 0, NULL, NULL, &status));
    CHECK(!memcmp(host + 31, (cl_int[]){1, 11, 12, 21, 11, 1}, 24));
    OK(clEnqueueUnmapMemObject(queue, whole, mapped, 0, NULL, NULL));
    OK(clReleaseMemObject(whole) | clReleaseMemObject(part) | clFinish(queue));
}

static void pitched_image(void) {
    cl_uchar host[2][5] = {{1, 2, 3, 99, 99}, {4, 5, 6, 99, 99}}, packed[6];
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 3, 2, .image_row_pitch = 5};
    cl_mem image = MAKE(clCreateImage(context, CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, &shape, host, &status));
    size_t zero[3] = {0}, corner[3] = {1, 0, 0}, all[3] = {3, 2, 1}, column[3] = {1, 2, 1}, pitch;
    OK(clEnqueueFillImage(queue, image, (cl_uint[4]){300}, corner, column, 0, NULL, NULL));
    cl_uchar *mapped = MAKE(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, corner, column, &pitch, NULL, 0, NULL, NULL, &status));
    CHECK(mapped == &host[0][1] && pitch == 5 && host[1][1] == 255 && host[0][3] == 99);
    mapped[pitch] = 7;
    OK(clEnqueueUnmapMemObject(queue, image, mapped, 0, NULL, NULL));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, zero, all, 0, 0, packed, 0, NULL, NULL));
    CHECK(!memcmp(packed, (cl_uchar[]){1, 255, 3, 4, 7, 6}, 6));
    OK(clReleaseMemObject(image));
}

static cl_program_binary_type type_of(cl_program built) {
    cl_program_binary_type type;
    OK(clGetProgramBuildInfo(built, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
    return type;
}

// A new program from the binary of one, which it releases. A damaged copy must be refused.
static cl_program through_binary(cl_program built) {
    size_t size;
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    cl_int each;
    cl_program loaded = MAKE(clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&bytes, &each, &status));
    CHECK(each == CL_SUCCESS && type_of(loaded) == type_of(built));
    bytes[size / 2] ^= 1;
    CHECK(!clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&bytes, &each, &status));
    CHECK(status == CL_INVALID_BINARY && each == CL_INVALID_BINARY);
    free(bytes);
    OK(clReleaseProgram(built));
    return loaded;
}

// Each stage goes on from its binary.
static void compile_and_link(void) {
    cl_program header = program_of("#define FACTOR 2\nint scaled(int);"), wrong = program_of("void f() { oops; }");
    cl_program helper = program_of("#include \"a/scale.h\"\nint scaled(int x) { return FACTOR * x; }");
    cl_program caller = program_of("#include \"a/scale.h\"\nkernel void k(global int *x) { *x += scaled(N); }");
    const char *name = "a/scale.h";
    char log[1024];
    CHECK(clCompileProgram(wrong, 0, NULL, "", 0, NULL, NULL, NULL, NULL) == CL_COMPILE_PROGRAM_FAILURE);
    OK(clGetProgramBuildInfo(wrong, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    CHECK(strstr(log, "oops"));
    OK(clCompileProgram(helper, 0, NULL, "", 1, &header, &name, NULL, NULL));
    OK(clCompileProgram(caller, 0, NULL, "-DN=20", 1, &header, &name, NULL, NULL));
    CHECK(type_of(caller) == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    CHECK(!clCreateKernel(caller, "k", &status) && status == CL_INVALID_PROGRAM_EXECUTABLE);
    clLinkProgram(context, 0, NULL, "", 1, &caller, NULL, NULL, &status);
    SAYS(status, CL_LINK_PROGRAM_FAILURE, "scaled");

    cl_program library = MAKE(clLinkProgram(context, 0, NULL, "-create-library", 1, &helper, NULL, NULL, &status));
    CHECK(type_of(library) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program inputs[] = {through_binary(caller), through_binary(library)};
    cl_program linked = through_binary(MAKE(clLinkProgram(context, 0, NULL, "", 2, inputs, NULL, NULL, &status)));
    CHECK(type_of(linked) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    OK(clBuildProgram(linked, 0, NULL, "", NULL, NULL));
    cl_int value = 2;
    run_on(kernel_in(linked), &value, sizeof value, 1, 1);
    CHECK(value == 42);
}

// A binary that the first release saved.
static void released_binary(void) {
    static unsigned char bytes[4096];
    FILE *file = fopen("../api/tests/api/format-1.bin", "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    cl_program loaded = MAKE(clCreateProgramWithBinary(context, 1, &device, &size, &(const unsigned char *){bytes}, NULL, &status));
    OK(clBuildProgram(loaded, 0, NULL, "", NULL, NULL));
    cl_int value = 0;
    run_on(MAKE(clCreateKernel(loaded, "answer", &status)), &value, sizeof value, 1, 1);
    CHECK(value == 42);
}

static void spirv(void) {
    static unsigned char bytes[4096], again[4096];
    FILE *file = fopen(getenv("MODULE"), "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, sizeof bytes, file), given;
    CHECK(!clCreateProgramWithIL(context, bytes, size - 2, &status));
    SAYS(status, CL_INVALID_VALUE, "cut short");
    cl_program module = MAKE(clCreateProgramWithIL(context, bytes, size, &status));
    OK(clGetProgramInfo(module, CL_PROGRAM_IL, sizeof again, again, &given));
    CHECK(given == size && !memcmp(bytes, again, size));
    cl_int scale = 6, value = 3;
    SAYS(clSetProgramSpecializationConstant(module, 1, 4, &scale), CL_INVALID_SPEC_ID, "constant 1");
    SAYS(clSetProgramSpecializationConstant(module, 7, 2, &scale), CL_INVALID_VALUE, "4 bytes");
    SAYS(clSetProgramSpecializationConstant(program, 7, 4, &scale), CL_INVALID_PROGRAM, "SPIR-V");
    OK(clSetProgramSpecializationConstant(module, 7, 4, &scale));
    OK(clBuildProgram(module, 0, NULL, "", NULL, NULL));
    run_on(kernel_in(module), &value, sizeof value, 1, 1);
    CHECK(value == 42);
}

static void extra_options(void) {
    cl_int value = 0;
    run_on(kernel_of("kernel void k(global int *x) { *x = FROM_OUTSIDE; }"), &value, sizeof value, 1, 1);
    CHECK(value == 7);
}

// A kernel samples between the pixels of one image and writes another, which is copied on.
static void images(void) {
    cl_float pixels[2][2] = {{0, 2}, {4, 8}}, seen[2] = {0};
    cl_uchar bytes[8];
    cl_image_desc square = {CL_MEM_OBJECT_IMAGE2D, 2, 2}, row = {CL_MEM_OBJECT_IMAGE2D, 2, 1};
    cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
    cl_mem in = MAKE(clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_FLOAT}, &square, pixels, &status));
    cl_mem out = MAKE(clCreateImage(context, CL_MEM_WRITE_ONLY, &rgba, &row, NULL, &status));
    cl_mem copy = MAKE(clCreateImage(context, 0, &rgba, &row, NULL, &status)), plain = buffer(0, sizeof bytes, NULL);
    cl_sampler linear = MAKE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, &status));
    cl_kernel k = kernel_of(
        "kernel void k(global float *seen, read_only image2d_t in, write_only image2d_t out, sampler_t linear) {\n"
        "  int i = get_global_id(0);\n"
        "  seen[i] = read_imagef(in, linear, (float2)(1 + 5 * i, 1)).x;\n"
        "  write_imagef(out, (int2)(i, 0), (float4)(seen[i] * 2, get_image_width(in), 999, -1) / 255); }");
    OK(clSetKernelArg(k, 1, sizeof in, &in) | clSetKernelArg(k, 2, sizeof out, &out) | clSetKernelArg(k, 3, sizeof linear, &linear));
    run_on(k, seen, sizeof seen, 2, 1);
    CHECK(seen[0] == 3.5f && seen[1] == 5);
    size_t zero[3] = {0}, all[3] = {2, 1, 1};
    OK(clEnqueueCopyImage(queue, out, copy, zero, zero, all, 0, NULL, NULL));
    OK(clEnqueueCopyImageToBuffer(queue, copy, plain, zero, all, 0, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, plain, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    CHECK(!memcmp(bytes, (cl_uchar[]){7, 2, 255, 0, 10, 2, 255, 0}, sizeof bytes));
    OK(clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseMemObject(copy) | clReleaseMemObject(plain) | clReleaseSampler(linear));
}

// Each group publishes a number behind a fence, and the last one to do so adds them all up.
static void fences(void) {
    enum { GROUPS = 200 };
    cl_uint x[2 + GROUPS] = {0};
    cl_kernel k = kernel_of(
        "kernel void k(volatile global uint *x) {\n"
        "  if (get_local_id(0)) return;\n"
        "  x[2 + get_group_id(0)] = get_group_id(0) + 1;\n"
        "  mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
        "  if (atomic_inc(x) + 1 < get_num_groups(0)) return;\n"
        "  read_mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
        "  for (uint i = 0; i < get_num_groups(0); i++) x[1] += x[2 + i]; }");
    run_on(k, x, sizeof x, GROUPS * 8, 8);
    CHECK(x[0] == GROUPS && x[1] == GROUPS * (GROUPS + 1) / 2);
}

// Each group gathers every other short of its part, and writes them back reversed to the part's start.
static void async_copies(void) {
    cl_short x[2][42];
    for (int i = 0; i < 84; i++) x[i / 42][i % 42] = i;
    cl_kernel k = kernel_of(
        "kernel void k(global short *x) {\n"
        "  local short in[21], out[21];\n"
        "  x += 42 * get_group_id(0);\n"
        "  prefetch(x, 42);\n"
        "  event_t done = async_work_group_strided_copy(in, x, 21, 2, 0);\n"
        "  wait_group_events(1, &done);\n"
        "  for (int i = get_local_id(0); i < 21; i += get_local_size(0)) out[i] = in[20 - i];\n"
        "  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
        "  done = async_work_group_copy(x, out, 21, 0);\n"
        "  wait_group_events(1, &done); }");
    run_on(k, x, sizeof x, 16, 8);
    for (int i = 0; i < 84; i++) CHECK(x[i / 42][i % 42] == (i % 42 < 21 ? i / 42 * 42 + 40 - 2 * (i % 42) : i));
}

// What OpenCL 3.1 adds to the host's side, asked for with the numbers that older headers lack.
static void version_3_1(void) {
    enum { UUID = 0x106A, SPIRV_EXTENSIONS = 0x12BA, SPIRV_CAPABILITIES = 0x12BB, KERNEL_CAPABILITY = 6 };
    unsigned char uuid[16], none[16] = {0};
    const char *extensions[64];
    cl_uint capabilities[64], found = 0, total = 7;
    size_t size;
    OK(clGetDeviceInfo(device, UUID, sizeof uuid, uuid, NULL));
    OK(clGetDeviceInfo(device, SPIRV_EXTENSIONS, sizeof extensions, extensions, NULL));
    OK(clGetDeviceInfo(device, SPIRV_CAPABILITIES, sizeof capabilities, capabilities, &size));
    for (size_t i = 0; i < size / 4; i++) found += capabilities[i] == KERNEL_CAPABILITY;
    CHECK(memcmp(uuid, none, 16) && !strncmp(extensions[0], "SPV_", 4) && found == 1);

    cl_program built = program_of("kernel void k(global uint *x, local int *unused) { *x = __OPENCL_C_VERSION__; }");
    OK(clBuildProgram(built, 0, NULL, "-cl-std=CL3.1 -cl-uniform-work-group-size", NULL, NULL));
    cl_kernel k = kernel_in(built);
    OK(clSetKernelArg(k, 0, sizeof(cl_mem), NULL) | clSetKernelArg(k, 1, 0, NULL));
    SAYS(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){3}, &(size_t){2}, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE, "divide");
    run_on(k, &total, sizeof total, 1, 1);
    CHECK(total == 310);
}

static void sub_groups(void) {
    cl_uint total = 0;
    cl_kernel k = kernel_of(
        "kernel void k(global uint *x) { uint sum = sub_group_reduce_add((uint)get_global_id(0));\n"
        "  if (!get_sub_group_local_id()) atomic_add(x, sum); }");
    run_on(k, &total, sizeof total, 128, 64);
    CHECK(total == 127 * 128 / 2);
}

// A program that is told of unified memory skips its copies, so it must see a kernel's results without them.
static void unified_memory(void) {
    static _Alignas(4096) cl_int host[1024];
    cl_bool unified;
    OK(clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL));
    cl_mem x = buffer(unified ? CL_MEM_USE_HOST_PTR : 0, sizeof host, unified ? host : NULL);
    host[5] = 40;
    if (!unified) OK(clEnqueueWriteBuffer(queue, x, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    OK(launch(x, 2, 1024, NULL) | clFinish(queue));
    if (!unified) OK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    CHECK(host[5] == 42);
}

static void vendor(void) {
    char name[256];
    cl_uint id;
    OK(clGetDeviceInfo(device, CL_DEVICE_VENDOR, sizeof name, name, NULL) | clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof id, &id, NULL));
    printf("%s %#x", name, id);
    for (int i = 0; i < 6; i++) CHECK(clGetDeviceInfo(device, i % 2 ? 0x4003 : 0x4fff, sizeof id, &id, NULL) == CL_INVALID_VALUE);
}

static atomic_int stage;
static void destroyed(cl_mem x, void *data) { stage += 1; }
static void completed(cl_event event, cl_int outcome, void *x) {
    cl_int value;
    OK(outcome | clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &value, 0, NULL, NULL));
    OK(clReleaseEvent(event) | clReleaseMemObject(x));
    stage += value;
}

// Nothing here flushes or waits, and the callback releases what it is given.
static void callbacks(void) {
    cl_mem x = buffer(0, 4, NULL);
    cl_event gate = MAKE(clCreateUserEvent(context, &status)), done;
    OK(clSetMemObjectDestructorCallback(x, destroyed, NULL));
    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL) | launch(x, 100, 1, &done));
    OK(clSetEventCallback(done, CL_COMPLETE, completed, x));
    OK(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    while (stage != 101) usleep(1000);
}

// The loop makes no other call.
static void polling(void) {
    cl_int value = 1, outcome;
    cl_mem x = buffer(CL_MEM_COPY_HOST_PTR, 4, &value);
    cl_event read;
    OK(launch(x, 2, 1, NULL));
    OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, 4, &value, 0, NULL, &read));
    do OK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL));
    while (outcome > CL_COMPLETE);
    CHECK(outcome == CL_COMPLETE && value == 3);
    OK(clReleaseEvent(read) | clReleaseMemObject(x));
}

// Only an ordinary file is a header.
static void included_file(void) {
    CHECK(!chdir(getenv("FOLDER")));
    FILE *file = fopen("answer.h", "w");
    CHECK(file && fputs("#define ANSWER 42\n", file) >= 0 && !fclose(file));
    cl_int value = 0;
    run_on(kernel_of("#include \"answer.h\"\nkernel void k(global int *x) { *x = ANSWER; }"), &value, sizeof value, 1, 1);
    CHECK(value == 42);
    const char *wrong[] = {"#include \"absent.h\"", "#include \"/dev\"", "#include \"/dev/urandom\""};
    for (int i = 0; i < 3; i++) {
        cl_program built = program_of(wrong[i]);
        CHECK(clBuildProgram(built, 0, NULL, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
        OK(clReleaseProgram(built));
    }
}

// A change of properties holds for the commands that follow it.
static void queue_properties(void) {
    const cl_command_queue_properties both = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    cl_command_queue_properties old;
    cl_mem x = buffer(0, 4, NULL);
    cl_event gate = MAKE(clCreateUserEvent(context, &status)), plain, passing, behind;
    cl_int outcome;
    cl_ulong time;
    OK(launch(x, 1, 1, &plain));
    CHECK(clSetCommandQueueProperty(queue, both, CL_TRUE, &old) == CL_SUCCESS && old == 0);
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    OK(launch(x, 1, 1, &passing));
    OK(clWaitForEvents(1, &passing));
    CHECK(clSetCommandQueueProperty(queue, both, CL_FALSE, &old) == CL_SUCCESS && old == both);
    OK(launch(x, 1, 1, &behind));
    OK(clGetEventInfo(behind, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL));
    CHECK(outcome == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    OK(clGetEventProfilingInfo(passing, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    CHECK(clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL) == CL_PROFILING_INFO_NOT_AVAILABLE);
    CHECK(clSetCommandQueueProperty(queue, 1 << 20, CL_FALSE, NULL) == CL_INVALID_VALUE);
}

// Old lavapipe cannot finish the loop. The read must then fail, with a code that no client answers by trying again.
static void long_loop(void) {
    cl_uint value = 2000000, expected = value;
    for (cl_uint n = value; n; n--) expected = expected * 3 + n;
    cl_mem x = buffer(CL_MEM_COPY_HOST_PTR, 4, &value);
    cl_kernel spin = MAKE(clCreateKernel(program, "spin", &status));
    OK(clSetKernelArg(spin, 0, sizeof x, &x));
    OK(clEnqueueTask(queue, spin, 0, NULL, NULL));
    cl_int read = clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &value, 0, NULL, NULL);
    if (value != expected) SAYS(read, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "loop cap");
    OK(clReleaseKernel(spin));
    OK(clReleaseMemObject(x));
}

static void printing(void) {
    cl_kernel say = MAKE(clCreateKernel(program, "say", &status));
    for (cl_int n = 0; n < 2; n++) {
        printf("host %d\n", n);
        OK(clSetKernelArg(say, 0, sizeof n, &n) | clEnqueueTask(queue, say, 0, NULL, NULL) | clFinish(queue));
    }
    OK(clReleaseKernel(say));
}

// Runs after every exit handler, as the destructors of a library's caches do.
static int release_late;
static cl_mem read_late;
__attribute__((destructor)) static void late(void) {
    if (release_late && (clFinish(queue) | clReleaseKernel(add) | clReleaseProgram(program))) _exit(1);
    cl_int value = 0;
    if (read_late && (clEnqueueReadBuffer(queue, read_late, CL_FALSE, 0, 4, &value, 0, NULL, NULL) || clFinish(queue) || value != 3))
        _exit(1);
}

static void result_at_exit(void) {
    read_late = buffer(0, 4, NULL);
    OK(launch(read_late, 3, 1, NULL));
    OK(clFinish(queue));
    exit(0);
}

static void abrupt_exit(void) {
    release_late = 1;
    cl_mem x = buffer(0, 1 << 20, NULL);
    for (int i = 0; i < 50; i++) OK(launch(x, 1, 1 << 18, NULL) | clFlush(queue));
    exit(0);
}

// Ends the process, or only the thread, while a software driver still compiles the launch.
static void *launch_and_leave(void *exits) {
    cl_kernel k = kernel_of("kernel void k(global float *x) { x[get_global_id(0)] = sin(x[0]) + pow(x[1], x[2]); }");
    cl_mem x = buffer(0, 256, NULL);
    OK(clSetKernelArg(k, 0, sizeof x, &x) | clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){64}, NULL, 0, NULL, NULL));
    OK(clFlush(queue));
    usleep(10000);
    if (exits) exit(0);
    return NULL;
}

static void in_thread(void *exits) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, launch_and_leave, exits) && !pthread_join(thread, NULL));
}

static void exit_from_thread(void) { in_thread("exits"); }

// The callbacks need the progress thread, which must outlive a thread that merely ends.
static void thread_ends(void) {
    in_thread(NULL);
    callbacks();
}

// A forked child is refused rather than left waiting, can still tidy up, and does its parent no harm.
static void forked(void) {
    cl_mem x = buffer(0, 4, NULL);
    cl_int value = 0, ending;
    OK(launch(x, 3, 1, NULL));
    OK(clFinish(queue));
    if (!fork()) {
        alarm(60);
        SAYS(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &value, 0, NULL, NULL), CL_OUT_OF_RESOURCES, "forked");
        exit(clReleaseMemObject(x));
    }
    CHECK(wait(&ending) > 0 && ending == 0);
    OK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, &value, 0, NULL, NULL));
    CHECK(value == 3);
}

static void careless(void) {
    cl_mem x = buffer(0, 64, NULL);
    cl_event event;
    MAKE(clEnqueueMapBuffer(queue, x, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &status));
    for (int i = 0; i < 10; i++) OK(launch(x, 1, 16, &event));
    OK(clWaitForEvents(1, &event) | clReleaseEvent(event));
    printf("%s\n", heard);
    // Two more contexts leak. The data of one's callback lasts to the end, and the other's does not.
    char fleeting[] = "fleeting";
    MAKE(clCreateContext(NULL, 1, &device, listen, "lasting", &status));
    MAKE(clCreateContext(NULL, 1, &device, listen, fleeting, &status));
}

#include "pointer_scenarios.c"

#ifdef __EMSCRIPTEN__
#include "browser_scenarios.c"
#else
#define BROWSER_SCENARIOS
#endif

int main(int argc, char **argv) {
#ifndef __EMSCRIPTEN__
    alarm(120);
#endif
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = MAKE(clCreateContext(NULL, 1, &device, listen, NULL, &status));
    queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
    program = MAKE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    add = MAKE(clCreateKernel(program, "add", &status));

#define SCENARIO(name) !strcmp(argv[1], #name) ? name:
    (SCENARIO(handles) SCENARIO(relay) SCENARIO(maps) SCENARIO(pitched_image) SCENARIO(callbacks) SCENARIO(printing)
     SCENARIO(abrupt_exit) SCENARIO(careless) SCENARIO(queue_properties) SCENARIO(forked) SCENARIO(result_at_exit)
     SCENARIO(long_loop) SCENARIO(compile_and_link) SCENARIO(released_binary) SCENARIO(extra_options) SCENARIO(images)
     SCENARIO(fences) SCENARIO(async_copies) SCENARIO(sub_groups) SCENARIO(unified_memory) SCENARIO(vendor)
     SCENARIO(shared_virtual_memory) SCENARIO(unified_shared_memory) SCENARIO(device_addresses) SCENARIO(spirv) SCENARIO(version_3_1)
     SCENARIO(exit_from_thread) SCENARIO(thread_ends) SCENARIO(polling) SCENARIO(included_file) BROWSER_SCENARIOS abort)();

    // Parents go first: their children keep them alive.
    OK(clReleaseContext(context));
    OK(clReleaseProgram(program));
    OK(clReleaseCommandQueue(queue));
    return clReleaseKernel(add);
}
