// The scenarios in which pointers name memory. scenarios.c includes this.
// A pointer that a kernel reads from memory is a cl_ulong, since the host's may be shorter.
#include <CL/cl_ext.h>

#define EXTENSION(name) __typeof__(name) *name = function_named(#name)

static void *function_named(const char *name) {
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    CHECK(function);
    return function;
}

static const char *const indirect_add = "kernel void k(global int *global *to) { to[0][get_global_id(0)] += 10; }";

static void launch_over(cl_kernel kernel, size_t items) { OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL)); }

static void add_at(void *pointer, cl_int by, size_t items) {
    OK(clSetKernelArgSVMPointer(add, 0, pointer));
    OK(clSetKernelArg(add, 1, sizeof by, &by));
    launch_over(add, items);
}

static void free_first(cl_command_queue own, cl_uint count, void **pointers, void *freed) {
    clSVMFree(context, pointers[0]);
    *(int *)freed = own == queue && count == 1;
}

static void shared_virtual_memory(void) {
    CHECK(!clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0) && strstr(heard, "fine-grained"));
    CHECK(!clSVMAlloc(context, 0, 0, 0) && !clSVMAlloc(context, 0, 4, 3));
    int *x = clSVMAlloc(context, 0, 8 * sizeof *x, 4096);
    cl_ulong *table = clSVMAlloc(context, 0, sizeof *table, 0);
    int one = 1, copy[8], again[8], freed = 0;
    CHECK(x && table && (size_t)x % 4096 == 0);
    OK(clEnqueueSVMMemFill(queue, x, &one, sizeof one, 8 * sizeof one, 0, NULL, NULL));
    add_at(x + 1, 2, 2);

    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, table, sizeof *table, 0, NULL, NULL));
    *table = (size_t)(x + 2);
    OK(clEnqueueSVMUnmap(queue, table, 0, NULL, NULL));
    cl_kernel kernel = kernel_of(indirect_add);
    OK(clSetKernelArgSVMPointer(kernel, 0, table));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof x, &x));
    launch_over(kernel, 2);

    cl_mem view = buffer(CL_MEM_USE_HOST_PTR, sizeof *x, x + 4);
    OK(launch(view, 4, 2, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, x + 6, x + 2, 2 * sizeof *x, 0, NULL, NULL));
    OK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&x, NULL, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, copy, x, sizeof copy, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, again, copy, sizeof copy, 0, NULL, NULL));
    CHECK(!memcmp(again, (int[]){1, 3, 13, 11, 5, 5, 13, 11}, sizeof again));

    SAYS(clEnqueueSVMMemcpy(queue, CL_TRUE, x, x + 1, 8, 0, NULL, NULL), CL_MEM_COPY_OVERLAP, "4 bytes apart");
    SAYS(clEnqueueSVMMemcpy(queue, CL_TRUE, copy, x + 1, sizeof copy, 0, NULL, NULL), CL_INVALID_VALUE, "do not fit");
    SAYS(clSetKernelArgSVMPointer(add, 1, x), CL_INVALID_ARG_VALUE, "no global pointer");
    OK(clReleaseMemObject(view) | clReleaseKernel(kernel));
    OK(clEnqueueSVMFree(queue, 1, (void **)&x, free_first, &freed, 0, NULL, NULL));
    OK(clEnqueueSVMFree(queue, 1, (void **)&table, NULL, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
    CHECK(freed && clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, table, 1, 0, NULL, NULL) == CL_INVALID_VALUE);
}

static void unified_shared_memory(void) {
    EXTENSION(clDeviceMemAllocINTEL); EXTENSION(clHostMemAllocINTEL); EXTENSION(clSharedMemAllocINTEL);
    EXTENSION(clMemBlockingFreeINTEL); EXTENSION(clEnqueueMemcpyINTEL); EXTENSION(clEnqueueMemFillINTEL);
    EXTENSION(clGetMemAllocInfoINTEL);
    int *on_device = MAKE(clDeviceMemAllocINTEL(context, device, NULL, 16, 0, &status));
    int *on_host = MAKE(clHostMemAllocINTEL(context, NULL, 16, 0, &status));
    cl_ulong *shared = MAKE(clSharedMemAllocINTEL(context, NULL, NULL, sizeof *shared, 0, &status));
    int one = 1, *base;
    cl_uint kind;
    OK(clGetMemAllocInfoINTEL(context, on_device + 1, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, NULL));
    OK(clGetMemAllocInfoINTEL(context, on_host, CL_MEM_ALLOC_TYPE_INTEL, sizeof kind, &kind, NULL));
    CHECK(base == on_device && kind == CL_MEM_TYPE_HOST_INTEL);

    OK(clEnqueueMemFillINTEL(queue, on_host, &one, sizeof one, 16, 0, NULL, NULL));
    OK(clEnqueueMemcpyINTEL(queue, CL_FALSE, on_device, on_host, 16, 0, NULL, NULL));
    add_at(on_device + 1, 1, 3);
    OK(clEnqueueMemcpyINTEL(queue, CL_FALSE, on_host, on_device, 16, 0, NULL, NULL));
    add_at(on_host + 2, 2, 2);
    OK(clFinish(queue));
    CHECK(!memcmp(on_host, (int[]){1, 2, 4, 4}, 16));

#ifdef __x86_64__
    // SYCL gives a device allocation as the host's side of a read or a write.
    cl_mem between = buffer(0, 8, NULL);
    int pair[2];
    OK(clEnqueueWriteBuffer(queue, between, CL_FALSE, 0, 8, on_device, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, between, CL_FALSE, 0, 8, on_device + 2, 0, NULL, NULL));
    OK(clEnqueueMemcpyINTEL(queue, CL_TRUE, pair, on_device + 2, 8, 0, NULL, NULL) | clReleaseMemObject(between));
    CHECK(pair[0] == 1 && pair[1] == 2);
#endif

    // The host writes beside the kernel, which must not undo that.
    cl_kernel kernel = kernel_of(indirect_add);
    *shared = (size_t)on_host;
    OK(clSetKernelArgSVMPointer(kernel, 0, shared));
    launch_over(kernel, 2);
    on_host[3] = 9;
    OK(clFinish(queue));
    CHECK(!memcmp(on_host, (int[]){11, 12, 4, 9}, 16));

    OK(clMemBlockingFreeINTEL(context, on_device) | clMemBlockingFreeINTEL(context, on_host));
    OK(clMemBlockingFreeINTEL(context, shared) | clReleaseKernel(kernel));
    SAYS(clMemBlockingFreeINTEL(context, shared), CL_INVALID_VALUE, "live allocation");
}

static void device_addresses(void) {
    enum { PRIVATE_ADDRESS = 0x5000, ADDRESS = 0x5001 };
    cl_int (*set_pointer)(cl_kernel, cl_uint, cl_ulong) = function_named("clSetKernelArgDevicePointerEXT");
    cl_mem_properties fixed[] = {PRIVATE_ADDRESS, CL_TRUE, 0};
    cl_mem x = MAKE(clCreateBufferWithProperties(context, fixed, 0, 256, NULL, &status));
    cl_mem part = MAKE(clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 128}, &status));
    cl_ulong start, middle;
    OK(clGetMemObjectInfo(x, ADDRESS, sizeof start, &start, NULL));
    OK(clGetMemObjectInfo(part, ADDRESS, sizeof middle, &middle, NULL));
    CHECK(middle == start + 128);

    int by = 5, words[2];
    OK(set_pointer(add, 0, middle + 4) | clSetKernelArg(add, 1, sizeof by, &by));
    launch_over(add, 1);
    run_on(kernel_of(indirect_add), &middle, sizeof middle, 2, 1);
    OK(clEnqueueReadBuffer(queue, part, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    CHECK(words[0] == 10 && words[1] == 15);
    OK(clReleaseMemObject(part) | clReleaseMemObject(x));
}
