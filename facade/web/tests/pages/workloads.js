// Programs that use the package as a page would. Each returns what the test then checks.

import { createContext, translate } from "../../dist/index.js";

async function example(context, name) {
  const response = await fetch(new URL(`../../../../demos/playground/examples/${name}.cl`, import.meta.url));
  return context.build(await response.text());
}

const largestDifference = (a, b) => a.reduce((worst, value, i) => Math.max(worst, Math.abs(value - b[i])), 0);
const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** Hundreds of launches with no event and no wait. The matrix is I + J, whose inverse is I - J / (n + 1). */
export async function inversion() {
  const [context, n] = [await createContext(), 128];
  const { queue } = context;
  const program = await example(context, "inversion");
  const [find, eliminate, scale] = program.kernelNames.map((name) => program.kernel(name));
  const entry = (_, i) => Number(i % (2 * n) < n) + Number(i % n === Math.floor(i / (2 * n)));
  const m = context.buffer(Float32Array.from({ length: 2 * n * n }, entry));
  const [factors, inverse] = [n, n * n].map((length) => context.buffer(Float32Array, length));
  for (let pivot = 0; pivot < n; pivot++) {
    queue.launch(find, n, m, factors, pivot);
    queue.launch(eliminate, [2 * n, n], m, factors, pivot);
  }
  queue.launch(scale, [n, n], m, inverse);
  const exact = Array.from({ length: n * n }, (_, i) => Number(i % (n + 1) === 0) - 1 / (n + 1));
  return largestDifference(exact, await queue.read(inverse));
}

/** Asking for the status is all that it takes to see a task complete. */
export async function polling() {
  const context = await createContext();
  const source = "kernel void task(global short2 *a, int n) { for (int i = 0; i < n; i++) a[i] = (short2)(i, -i); }";
  const [queue, values] = [context.createQueue({ profiling: true }), context.buffer(Int16Array, 2 * 120 * 23)];
  const event = queue.submit(context.build(source).kernel("task"), 1, values, 120 * 23);
  const first = event.status;
  while (event.status !== "complete" && event.status !== "failed") await pause();
  const right = (await queue.read(values)).every((value, i) => value === (i % 2 ? -(i >> 1) : i >> 1));
  const { queued, ended } = event.profile();
  return { startedComplete: first === "complete", last: event.status, right, ordered: queued <= ended };
}

/** 24 tasks, each with its own queue, keep 7 MiB of buffers under a budget of 4. */
export async function budget() {
  const context = await createContext({ memoryBudget: 4 << 20 });
  const source = `kernel void add(global long *a, global long *b, global long *c) {
    size_t i = get_global_id(0); c[i] = a[i] + b[i]; }`;
  const [add, length, kept] = [context.build(source).kernel("add"), 12800, []];
  const task = async (_, id) => {
    const queue = context.createQueue();
    const a = context.buffer(BigInt64Array.from({ length }, (_, i) => BigInt(i) << 31n));
    const [b, c] = [context.buffer(BigInt64Array, length), context.buffer(BigInt64Array, length)];
    kept.push(a, b, c);
    queue.fill(b, -id);
    queue.launch(add, length, a, b, c);
    await queue.finish();
    return (await queue.read(c)).every((value, i) => value === (BigInt(i) << 31n) - BigInt(id));
  };
  const right = (await Promise.all(Array.from({ length: 24 }, task))).every(Boolean);
  for (const buffer of kept) buffer.release();
  await context.queue.finish();
  return { right, ...context.accounts };
}

/** Sweeps alternate with copies, and only the last event is awaited. */
export async function relaxation() {
  const [context, n, sweeps] = [await createContext(), 14, 6];
  const { queue } = context;
  const relax = (await example(context, "relaxation")).kernel("relax");
  let cube = Float32Array.from({ length: n ** 3 }, (_, i) => Math.sin(i));
  const [old, next] = [context.buffer(cube), context.buffer(cube)];
  const steps = [-1, 0, 1].flatMap((z) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => (z * n + y) * n + x)));
  const isInside = (i) => [1, n, n * n].every((stride) => (Math.floor(i / stride) % n) % (n - 1) > 0);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    queue.launch(relax, { global: [n - 2, n - 2, n - 2], offset: [1, 1, 1] }, old, next, 0.8);
    queue.copy(next, old);
    const around = (i) => steps.reduce((sum, step) => sum + cube[i + step], -cube[i]);
    cube = cube.map((value, i) => (isInside(i) ? 0.2 * value + (0.8 * around(i)) / 26 : value));
  }
  const reader = context.createQueue();
  reader.waitFor(queue.marker());
  return largestDifference(cube, await reader.read(old));
}

/** Every kind of argument. */
export async function argumentKinds() {
  let printed = "";
  const context = await createContext({ onPrint: (text) => (printed += text) });
  const source = `#include "pair.h"
    kernel void k(global double *out, global int *none, Pair pair, ulong big, char3 v, half h, local int *scratch,
                  image2d_t picture, sampler_t sampler) {
      *scratch = N;
      double values[] = {!none, pair.b, big >> 40, v.z, h, *scratch, read_imagef(picture, sampler, (float2)0.5f).x};
      for (int i = 0; i < 7; i++) out[i] = values[i];
      printf("%d\\n", pair.a);
    }`;
  const program = context.build(source, { options: "-DN=6", headers: { "pair.h": "typedef struct { int a, b; } Pair;" } });
  const out = context.buffer(Float64Array, 9);
  const picture = context.image({ size: [2, 1], order: "r", channelType: "float32", data: new Float32Array([6, 8]) });
  const values = [null, new Int32Array([-1, 2]), 3n << 40n, [0, 0, -4], 0.5, { localBytes: 4 }, picture];
  context.queue.write(out.subarray(0, 2), new Float64Array([10, 20]));
  context.queue.launch(program.kernel("k"), 1, out.subarray(2), ...values, { normalized: true, filter: "linear" });
  const result = Array.from(await context.queue.read(out));
  await pause();
  return { result, printed };
}

/** What each mistake throws. */
export async function mistakes() {
  const [messages, warnings] = [[], []];
  console.warn = (warning) => warnings.push(warning);
  const context = await createContext({ check: true, onMessage: (message) => messages.push(message) });
  const kernel = context.build("kernel void k(global int *p, uint i) {\n p[i] = 1; }").kernel("k");
  const [ints, released] = [context.buffer(Int32Array, 8), context.buffer(Int32Array, 8)];
  released.release();
  const attempts = {
    build: () => context.build("kernel void k() {\n  x = 1;\n}"),
    nesting: () => translate(`kernel void k() { ${"(".repeat(9999)} }`),
    count: () => context.queue.launch(kernel, 8, ints),
    type: () => context.queue.launch(kernel, 8, context.buffer(Float32Array, 8), 0),
    range: () => context.queue.launch(kernel, 8, ints, -1),
    group: () => context.queue.launch(kernel, { global: 8, local: 3 }, ints, 0),
    released: () => context.queue.read(released),
    size: () => context.queue.write(ints, new Int32Array(9)),
    budget: () => createContext({ memoryBudget: "4MiB" }),
    filter: () => context.queue.launch(context.build("kernel void k(sampler_t s) {}").kernel("k"), 1, { filter: "cubic" }),
  };
  const thrown = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    const describe = (error) => `${error.name} ${error.code} ${JSON.stringify(error.diagnostics)} ${error.message}`;
    thrown[name] = await Promise.resolve().then(attempt).then(() => "nothing", describe);
  }
  await context.queue.submit(kernel, 1, ints, 7).done();
  await pause();
  const whenCorrect = [...messages, ...warnings].join();
  await context.queue.submit(kernel, 1, ints, 8).done();
  await pause();
  return { ...thrown, whenCorrect, bounds: messages.at(-1), console: warnings.at(-1) };
}

/** The deepest nesting that the compiler takes must fit the browser's stack. */
export async function deepNesting() {
  const shapes = [["(", ")"], ["abs(", ")"], ["p[", "]"], ["~", ""]];
  const kernel = ([open, close], i) => `kernel void k${i}(global uint *p) { *p = ${open.repeat(500)}*p${close.repeat(500)}; }`;
  return (await translate(shapes.map(kernel).join("\n"))).length;
}

/** The pipeline demo's 1,000 rounds, many too short to reach every unit. */
export async function pipeline() {
  const context = await createContext();
  const response = await fetch(new URL("../../../../demos/kernels/pipeline.cl", import.meta.url));
  const program = context.build(await response.text());
  const [loader, consumer] = ["loader", "consumer"].map((name) => program.kernel(name));
  const [loading, consuming, totals] = [context.createQueue(), context.createQueue(), new Uint32Array(4)];
  let right = 0;
  for (let round = 0; round < 1000; round++) {
    const length = 1 + (round % 3 === 0 ? round % 4 : (round * 37) % 300);
    const numbers = Uint32Array.from({ length }, (_, i) => Math.imul(round + i, 2654435761));
    const [input, output] = [context.buffer(numbers), context.buffer(Uint32Array, length)];
    consuming.launch(consumer, 1, output, length);
    loading.launch(loader, 1, input, length);
    const expected = numbers.map((number, i) => Math.imul(number, number) ^ (totals[i % 4] += number));
    right += largestDifference(expected, await consuming.read(output)) === 0;
  }
  return right;
}

/** A reader with no writer. */
export async function deadlock() {
  const context = await createContext();
  const source = "channel int c; kernel void take(global int *x) { *x = read_channel_intel(c); }";
  context.queue.launch(context.build(source).kernel("take"), 1, context.buffer(Int32Array, 1));
  return context.queue.finish().catch((error) => error.message);
}

/** The browser refuses one kernel's shader. Its launch must fail, and nothing else. */
export async function refusedPipeline() {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    const code = descriptor.code.includes("fn refused") ? `${descriptor.code} no WGSL` : descriptor.code;
    return createShaderModule.call(this, { ...descriptor, code });
  };
  const context = await createContext();
  const program = context.build("kernel void good(global int *x) { *x += 1; } kernel void refused(global int *x) { *x = 9; }");
  const x = context.buffer(Int32Array, 1);
  const outcomes = [];
  for (const name of ["good", "refused", "good", "refused"]) {
    context.queue.launch(program.kernel(name), 1, x);
    outcomes.push(await context.queue.read(x).then(([value]) => value, (error) => error.code));
  }
  return outcomes;
}

/** The browser refuses a whole submission, so the read in it has nothing true to give. */
export async function refusedSubmission() {
  const context = await createContext();
  const [k, x] = [context.build("kernel void k(global int *x) { *x += 1; }").kernel("k"), context.buffer(Int32Array, 1)];
  const step = () => {
    context.queue.launch(k, 1, x);
    return context.queue.read(x).then(([value]) => value, (error) => error.code);
  };
  const first = await step();
  const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
  GPUComputePassEncoder.prototype.dispatchWorkgroups = function () {
    dispatchWorkgroups.call(this, 2 ** 31);
  };
  return [first, await step()];
}

/** The GPU is slow to say that it is done. Nothing is read, so only its word can end the wait. */
export async function slowGpu() {
  const context = await createContext();
  const [k, x] = [context.build("kernel void k(global int *x) { *x += 1; }").kernel("k"), context.buffer(Int32Array, 1)];
  const step = () => {
    context.queue.launch(k, 1, x);
    return context.queue.finish();
  };
  await step();
  let isDone = false;
  GPUQueue.prototype.onSubmittedWorkDone = () => new Promise((resolve) => setTimeout(resolve, 300)).then(() => void (isDone = true));
  await step();
  return isDone;
}

/** A kernel that leaves no room for padding, or for the vote on a barrier. */
export async function allLocalMemory() {
  const context = await createContext();
  const source = `kernel void k(global int *o) {
    local int t[N - 1], c; int l = get_local_id(0);
    t[63 - l] = l; if (!l) c = 5;
    for (int i = 0; i <= o[64]; i++) barrier(CLK_LOCAL_MEM_FENCE);
    o[l] = t[l] + c; }`;
  const k = context.build(source, { options: `-DN=${context.device.localMemoryBytes / 4}` }).kernel("k");
  const out = context.buffer(Int32Array, 65);
  context.queue.launch(k, { global: 64, local: 64 }, out);
  return (await context.queue.read(out)).subarray(0, 64).every((value, l) => value === 68 - l);
}

export async function collatz(bytes) {
  const context = await createContext();
  const program = context.build(Uint8Array.from(bytes).buffer, { specialize: { 7: Uint32Array.of(6) } });
  const x = context.buffer(Uint32Array.of(1, 3, 27));
  context.queue.launch(program.kernel("k"), x.length, x);
  return [...(await context.queue.read(x))];
}
