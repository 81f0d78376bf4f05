// Uses every type, member and overload of the first release, through the built package. It is only type-checked,
// and lines are only ever added to it.

import * as wgcl from "wgcl";

declare function is<T>(value: T): void;
type Sizes = readonly number[];

export async function module(log: string): Promise<void> {
  for (const from of [undefined, "x.wasm", new URL("x:"), new ArrayBuffer(0), new Uint8Array(0), {} as WebAssembly.Module]) {
    is<Promise<void>>(wgcl.load(from));
  }
  const error = new wgcl.BuildError(log);
  is<wgcl.WgclError>(error);
  is<Error & { code: string }>(new wgcl.WgclError("CL_INVALID_VALUE", "message"));
  is<{ log: string; diagnostics: wgcl.Diagnostic[] }>(error);
  type Diagnostic = { severity: "error" | "warning"; message: string; file: string } & Record<"line" | "column" | "length", number>;
  is<Diagnostic[]>(wgcl.diagnostics(log));

  const options: wgcl.BuildOptions = { options: "-w", headers: { "a.h": "" }, name: "k.cl" };
  is<wgcl.Translation[]>(await wgcl.translate(""));
  await wgcl.translate("", { ...options, localSize: 64 });
  for (const translation of await wgcl.translate("", { localSize: [8, 8] as Sizes })) {
    is<Record<"kernel" | "wgsl" | "entryPoint" | "log", string>>(translation);
    is<{ localSize: [number, number, number]; parameters: string[]; constants: Uint8Array }>(translation);
    for (const { role, type, argument } of translation.bindings) {
      is<[string, "storage" | "read-only-storage" | "uniform", string | undefined]>([role, type, argument]);
    }
  }
}

export async function contexts(listener: (text: string) => void): Promise<void> {
  const options: wgcl.ContextOptions = { memoryBudget: 1, check: true, onPrint: listener, onMessage: listener };
  is<wgcl.Context>(await wgcl.createContext());
  const context = await wgcl.createContext(options);
  is<[wgcl.Device, wgcl.Accounts]>([context.device, context.accounts]);
  is<{ name: string; extensions: string[] }>(context.device);
  is<Record<"maxBufferBytes" | "localMemoryBytes" | "maxWorkGroupSize", number>>(context.device);
  is<Record<"live" | "pooled" | "inFlight" | "peak" | "hits" | "misses" | "spills", number>>(context.accounts);
  is<wgcl.Queue[]>([context.queue, context.createQueue(), context.createQueue({ profiling: true })]);

  is<wgcl.Program>(context.build(""));
  const spirv: wgcl.Code[] = [new ArrayBuffer(0), new Uint32Array()];
  for (const code of spirv) context.build(code, { specialize: { 0: Int32Array.of(1) } });
  const program = context.build("", { options: "", headers: {}, name: "" });
  is<{ log: string; kernelNames: readonly string[] }>(program);
  const kernel: wgcl.Kernel = program.kernel("k");
  is<{ name: string; parameters: readonly wgcl.Parameter[] }>(kernel);
  for (const { name, type, kind, scalar, lanes } of kernel.parameters) {
    is<[string, string, string, wgcl.Scalar | undefined, number | undefined]>([name, type, kind, scalar, lanes]);
  }
  is<wgcl.Parameter["kind"][]>(["value", "struct", "buffer", "local", "image", "sampler"]);
  is<wgcl.Scalar[]>(["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]);
}

export function memory(context: wgcl.Context): void {
  const floats: wgcl.Buffer<Float32Array> = context.buffer(new Float32Array(4));
  is<wgcl.Buffer<BigInt64Array>>(context.buffer(BigInt64Array, 4));
  is<wgcl.Buffer<Float32Array>[]>([floats.subarray(1), floats.subarray(1, 2)]);
  is<[number, wgcl.ArrayType<Float32Array>, wgcl.Memory, wgcl.Buffer]>([floats.length, floats.type, floats, floats]);
  is<wgcl.TypedArray>(new floats.type(new ArrayBuffer(floats.type.BYTES_PER_ELEMENT)));
  floats.release();

  const options: wgcl.ImageOptions = { size: [1] as Sizes, order: "r", channelType: "sint8", data: new Int8Array(1) };
  const image: wgcl.Image = context.image(options);
  is<[Sizes, wgcl.Memory]>([image.size, image]);
  is<wgcl.Image<Uint8Array>>(context.image({ size: [1, 1] }));
  is<wgcl.Image<Float32Array>>(context.image({ size: [1, 1], channelType: "float32" }));
  is<wgcl.ImageOptions["order"][]>(["r", "rg", "rgba", "bgra"]);
  is<wgcl.ChannelType[]>(["snorm8", "snorm16", "unorm8", "unorm16", "float16", "float32"]);
  is<wgcl.ChannelType[]>(["sint8", "sint16", "sint32", "uint8", "uint16", "uint32"]);
}

export function queues(queue: wgcl.Queue, kernel: wgcl.Kernel, buffer: wgcl.Buffer<Int32Array>, image: wgcl.Image<Uint8Array>): void {
  const sizes: wgcl.Size[] = [1, [1, 2] as Sizes];
  const ranges: wgcl.Range[] = [...sizes, { global: 1 }, { global: [1], local: [1], offset: 0 }];
  const samplers: wgcl.Sampler[] = [{ filter: "nearest" }, { filter: "linear", normalized: true, addressing: "none" }];
  is<wgcl.Sampler["addressing"][]>(["clamp-to-edge", "clamp", "repeat", "mirrored-repeat"]);
  const view = new DataView(new ArrayBuffer(4));
  const values: wgcl.Argument[] = [1, 1n, [1, 1n], view, buffer, image, null, { localBytes: 4 }, ...samplers];
  for (const range of ranges) {
    queue.launch(kernel, range, ...values);
    is<wgcl.Event>(queue.submit(kernel, range, ...values));
  }
  is<[Promise<Int32Array>, Promise<Uint8Array>]>([queue.read(buffer), queue.read(image)]);
  queue.write(image, view);
  queue.copy(image, buffer);
  queue.fill(buffer, 1);
  queue.fill(buffer, 1n);
  queue.flush();

  const event = queue.marker();
  queue.waitFor(event);
  is<Promise<void>[]>([event.done(), queue.finish()]);
  is<"queued" | "submitted" | "complete" | "failed">(event.status);
  is<wgcl.Profile>(event.profile());
  is<Record<"queued" | "submitted" | "started" | "ended", number>>(event.profile());
}
