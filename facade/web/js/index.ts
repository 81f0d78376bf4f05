/**
 * OpenCL C kernels in the browser, on WebGPU.
 *
 * ```js
 * const context = await createContext();
 * const program = context.build("kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }");
 * const x = context.buffer(new Float32Array([1, 2, 3]));
 * context.queue.launch(program.kernel("scale"), x.length, x, 10);
 * console.log(await context.queue.read(x));
 * ```
 *
 * @module
 */

export type { ArrayType, Scalar, TypedArray } from "./arrays.js";
export { type Accounts, type Context, type ContextOptions, createContext, type Device } from "./context.js";
export { BuildError, type Diagnostic, diagnostics, WgclError } from "./errors.js";
export type { Buffer, ChannelType, Image, ImageOptions, Memory } from "./memory.js";
export { load } from "./module.js";
export type { Argument, BuildOptions, Code, Kernel, Parameter, Program, Sampler, Translation } from "./program.js";
export { translate } from "./program.js";
export type { Event, Profile, Queue, Range, Size } from "./queue.js";
