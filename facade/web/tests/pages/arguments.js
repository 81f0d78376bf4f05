// Calls with arguments that are wrong or doubtful. Each function returns what the test then checks.

import { createContext } from "../../dist/index.js";

export async function refused() {
  const context = await createContext();
  const { queue } = context;
  const k = context.build("kernel void k(global int *p, int n, float2 v, local int *l) {}").kernel("k");
  const ints = context.buffer(Int32Array, 4);
  const launch = (changes) => queue.launch(k, 4, ...Object.values({ p: ints, n: 1, v: [1, 2], l: { localBytes: 4 }, ...changes }));
  launch({});
  const attempts = {
    kernel: () => queue.launch(undefined, 4),
    range: () => queue.launch(k, { globalSize: 4 }),
    negative: () => queue.launch(k, { global: 4, local: -1 }),
    bufferForInt: () => launch({ n: ints }),
    nullForInt: () => launch({ n: null }),
    arrayForPointer: () => launch({ p: new Int32Array(4) }),
    imageForPointer: () => launch({ p: context.image({ size: [1] }) }),
    lanes: () => launch({ v: [1, 2, 3] }),
    localBytes: () => launch({ l: { localBytes: NaN } }),
    halves: () => launch({ p: context.buffer(Float16Array, 8) }),
    plainArray: () => context.buffer([1, 2]),
    noLength: () => context.buffer(Int32Array),
    unawaited: () => queue.write(ints, queue.read(ints)),
    read: () => queue.read(new Int32Array(4)),
    event: () => queue.waitFor(queue.finish()),
    order: () => context.image({ size: [1], order: "rgb" }),
    image: () => context.image({ width: 1, height: 1 }),
    options: () => context.build("", { options: ["-DN=1"] }),
  };
  const thrown = {};
  for (const [name, attempt] of Object.entries(attempts)) thrown[name] = await Promise.resolve().then(attempt).then(() => "nothing", String);
  return thrown;
}

export async function doubtful() {
  const warnings = [];
  console.warn = (warning) => warnings.push(warning);
  const context = await createContext({ chek: true });
  const k = context.build("kernel void k(global int *p) { p[get_global_id(0)]++; }", "-DN=2").kernel("k");
  const x = context.buffer(Int32Array, 2);
  for (const data of [new Uint8Array(8), new Uint32Array(2), new DataView(new ArrayBuffer(8)), Float32Array.of(1, 0)]) {
    context.queue.write(x, data);
  }
  for (let i = 0; i < 2; i++) context.queue.launch(k, { global: 2, localSize: 1 }, x);
  return { result: [...(await context.queue.read(x))], warnings };
}

export async function halves() {
  const context = await createContext();
  const source = "kernel void k(global half *p, half2 by, image1d_t one) { p[0] *= by.x; p[1] *= by.y; p[2] = read_imagef(one, 0).x; }";
  const x = context.buffer(Float16Array, 3);
  const one = context.image({ size: [1], order: "r", channelType: "float16", data: Float16Array.of(0.75) });
  context.queue.fill(x, 1.5);
  context.queue.launch(context.build(source).kernel("k"), 1, x, Float16Array.of(2, 4), one);
  const result = await context.queue.read(x);
  return [result.constructor.name, ...result];
}
