// An OpenCL program for `wgcl compare`. Its argument names what it does.

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 1024
#define CHECK(call) \
  if ((call) != CL_SUCCESS) printf("line %d failed\n", __LINE__), exit(1)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static cl_program from_source(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

static cl_program build(const char *source) {
  cl_program program = from_source(source);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

static cl_program through_binary(cl_program program) {
  size_t size;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  const unsigned char *binary = malloc(size);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

// Room for 4 * N words, which hold 0, 1, 2 and so on as floats.
static cl_mem numbers(void) {
  static float values[4 * N];
  for (int i = 0; i < 4 * N; i++) values[i] = i;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

static cl_kernel kernel_on(cl_program program, const char *name, cl_mem first) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof first, &first));
  return kernel;
}

static void launch(cl_kernel kernel, size_t global, size_t local) {
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
}

// Every kind of argument and of program. With PLANT defined, three results change.
static void kinds(void) {
  cl_program program = through_binary(build(
      "// </pre><script>alert(1)</script>\n"
      "#ifndef PLANT\n#define PLANT 0\n#endif\n"
      "typedef struct { char tag; float3 at; int id; } Body;\n"
      "typedef struct { int step; float scale; } Settings;\n"
      "kernel void advance(global Body *bodies, Settings settings) {\n"
      "  int i = get_global_id(0);\n"
      "  bodies[i] = (Body){i, bodies[i].at * settings.scale, i * settings.step};\n"
      "  if (PLANT && i == 5) bodies[i].at.y += 1;\n"
      "}\n"
      "kernel void shade(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {\n"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
      "  write_imagef(out, at, read_imagef(in, sampler, at + 1) + (PLANT && at.x == 3 && at.y == 2));\n"
      "}\n"
      "kernel void mirror(global int *whole, global const int *part, local int *tile, global int *absent) {\n"
      "  int i = get_global_id(0), j = get_local_id(0);\n"
      "  tile[j] = part[i];\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  whole[i] = tile[get_local_size(0) - 1 - j] + (absent != 0) + (PLANT && i == 700);\n"
      "}\n"));

  cl_kernel advance = kernel_on(program, "advance", numbers());
  struct { int step; float scale; } settings = {3, 1.1f};
  CHECK(clSetKernelArg(advance, 1, sizeof settings, &settings));
  for (int i = 0; i < 50; i++) launch(advance, 256, 64);

  cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
  size_t corner[] = {0, 0, 0}, extent[] = {8, 4, 1}, offset[] = {1, 1}, inner[] = {7, 3};
  cl_mem in = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  CHECK(clEnqueueCopyBufferToImage(queue, numbers(), in, 0, corner, extent, 0, NULL, NULL));
  cl_kernel shade = kernel_on(program, "shade", clCreateImage(context, 0, &format, &shape, NULL, NULL));
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  CHECK(clSetKernelArg(shade, 1, sizeof in, &in) | clSetKernelArg(shade, 2, sizeof sampler, &sampler));
  // Sampling must not wait for what the program has yet to allow.
  cl_event gate = clCreateUserEvent(context, NULL);
  CHECK(clEnqueueNDRangeKernel(queue, shade, 2, offset, inner, NULL, 1, &gate, NULL));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));

  cl_mem whole = numbers();
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){8 * N, 4 * N}, NULL);
  cl_kernel mirror = kernel_on(program, "mirror", whole);
  CHECK(clSetKernelArg(mirror, 1, sizeof part, &part) | clSetKernelArg(mirror, 2, 4 * N, NULL));
  CHECK(clSetKernelArg(mirror, 3, sizeof(cl_mem), NULL));
  launch(mirror, N, 0);

  cl_program header = from_source("int twice(int x);"), units[] = {
      from_source("#include \"lib/twice.h\"\nkernel void linked(global int *x) { *x = twice(21); }"),
      from_source("int twice(int x) { return 2 * x; }")};
  CHECK(clCompileProgram(units[0], 0, NULL, "", 1, &header, &(const char *){"lib/twice.h"}, NULL, NULL));
  CHECK(clCompileProgram(units[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  launch(kernel_on(clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, NULL), "linked", numbers()), 1, 1);
}

// Kernels whose outputs cannot simply be compared. ON_WGCL is defined there alone.
static void troubles(void) {
  cl_program program = build(
      "#ifdef ON_WGCL\n#define ON 100\n#else\n#define ON 0\n#endif\n"
      "kernel void crash(global int *x) {\n#ifndef ON_WGCL\n  x[1L << 60] = 1;\n#endif\n}\n"
      "kernel void unsteady(global int *x, volatile local int *left_over) { x[get_global_id(0)] = ++*left_over; }\n"
      "kernel void racing(global int *x) { x[0] = get_local_id(0) + ON; }\n"
      "kernel void residue(global float *x) { float a = *x + 1.1f, b = a * a; *x = a * a - b; }\n");
  launch(kernel_on(program, "crash", numbers()), 1, 1);
  cl_kernel unsteady = kernel_on(program, "unsteady", numbers());
  CHECK(clSetKernelArg(unsteady, 1, 4, NULL));
  launch(unsteady, N, 1);
  launch(kernel_on(program, "racing", numbers()), 2, 2);
  launch(kernel_on(program, "residue", numbers()), 1, 1);
  launch(kernel_on(program, "residue", clCreateBuffer(context, 0, 32 << 20, NULL, NULL)), 64, 1);

  program = build("#ifndef ON_WGCL\n#error not here\n#endif\nkernel void refused(global int *x) { *x = 1; }\n"
                  "kernel void large(global int *x) { *x = 1; }");
  launch(kernel_on(program, "refused", numbers()), 1, 1);
  launch(kernel_on(program, "large", clCreateBuffer(context, 0, 32 << 20, NULL, NULL)), 1, 1);

  program = build("#pragma OPENCL EXTENSION cl_intel_channels : enable\nchannel int c __attribute__((depth(4)));\n"
                  "kernel void send(global int *x) { write_channel_intel(c, *x); }\n"
                  "kernel void receive(global int *x) { *x = read_channel_intel(c); }");
  launch(kernel_on(program, "send", numbers()), 1, 1);

  program = from_source("global int total;\nkernel void counting(global int *x) { *x = ++total; }\n"
                        "kernel void shared(global int *x) { *x = 1; }");
  CHECK(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  launch(kernel_on(program, "counting", numbers()), 1, 1);
  cl_kernel shared = clCreateKernel(program, "shared", NULL);
  CHECK(clSetKernelArgSVMPointer(shared, 0, clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 0)));
  launch(shared, 1, 1);
}

int main(int argc, char **argv) {
  cl_platform_id platform;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  (argc > 1 && strcmp(argv[1], "troubles") == 0 ? troubles : kinds)();
  CHECK(clFinish(queue));
}
