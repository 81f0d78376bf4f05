import * as raw from "../wasm/wgcl_web.js";
import { type ArrayType, bytesOf, sizes, type TypedArray } from "./arrays.js";
import { checkElements, checkKeys, expectOneOf, wrongType } from "./checks.js";
import { WgclError } from "./errors.js";
import { Buffer, CHANNEL_TYPES, type ChannelType, Image, type ImageOptions, ORDERS } from "./memory.js";
import { guarded, load } from "./module.js";
import { BUILD_KEYS, type BuildOptions, type Code, Program, source } from "./program.js";
import { Queue } from "./queue.js";

/** How to open the device. */
export interface ContextOptions {
  /** The most bytes that buffers and images may hold on the device. Past it, the least recently used move to the host. */
  memoryBudget?: number;
  /** Tells the console and `onMessage` of accesses out of bounds, with their source lines. Slow. */
  check?: boolean;
  /** Receives what kernels `printf`. By default it goes to the console. */
  onPrint?: (text: string) => void;
  /** Receives what `check` finds, and a sentence on each command that fails as it runs, awaited or not. */
  onMessage?: (message: string) => void;
}

/** The device's name and limits. */
export interface Device {
  /** Browsers often leave it empty. */
  name: string;
  maxBufferBytes: number;
  localMemoryBytes: number;
  maxWorkGroupSize: number;
  extensions: string[];
}

/** The accounts of the pool that holds all buffers and images. The first four are bytes. */
export interface Accounts {
  /** Held by buffers and images. */
  live: number;
  /** Idle, and kept for reuse. */
  pooled: number;
  /** Released, but still used by running commands. */
  inFlight: number;
  /** The highest sum of the three so far. */
  peak: number;
  /** Allocations served from the pool. */
  hits: number;
  /** Allocations that went to the browser. */
  misses: number;
  /** Buffers moved to host memory to keep within the budget. */
  spills: number;
}

/** Opens the browser's GPU, in a page or a worker. Rejects with `CL_DEVICE_NOT_FOUND` where there is no WebGPU. */
export async function createContext(options: ContextOptions = {}): Promise<Context> {
  checkKeys("createContext's options", options, ["memoryBudget", "check", "onPrint", "onMessage"]);
  const { memoryBudget, check = false, onPrint = console.log, onMessage } = options;
  if (memoryBudget !== undefined && !(memoryBudget >= 1)) throw new RangeError("memoryBudget is a number of bytes");
  if (typeof navigator === "undefined" || !("gpu" in navigator)) {
    throw new WgclError("CL_DEVICE_NOT_FOUND", "this browser has no WebGPU, or the page is not on HTTPS or localhost");
  }
  await load();
  // Handlers run outside the module, so that they may throw or call back into it.
  const later = (handler: (text: string) => void) => (text: string) => {
    queueMicrotask(() => {
      handler(text);
    });
  };
  const report = (message: string) => {
    if (check) console.warn(`wgcl: ${message}`);
    onMessage?.(message);
  };
  return new Context(await guarded(raw.Context.open(memoryBudget, check, later(onPrint), later(report))));
}

/** A device, with the programs and memory on it. */
export class Context {
  readonly #raw: raw.Context;
  /** The device's name and limits. */
  readonly device: Device;
  /** A queue, for programs that need only one. */
  readonly queue: Queue;

  /** @internal */
  constructor(context: raw.Context) {
    this.#raw = context;
    this.device = context.device() as Device;
    this.queue = this.createQueue();
  }

  /** The pool's accounts now. */
  get accounts(): Accounts {
    return this.#raw.accounts() as Accounts;
  }

  /** Another queue. With `profiling`, its events record their times. */
  createQueue(options: { profiling?: boolean } = {}): Queue {
    checkKeys("createQueue's options", options, ["profiling"]);
    return new Queue(new raw.Queue(this.#raw, options.profiling ?? false));
  }

  /** Builds OpenCL C or SPIR-V. Throws a {@link BuildError}, which carries the log. */
  build(code: Code, options: BuildOptions = {}): Program {
    checkKeys("build's options", options, BUILD_KEYS);
    return new Program(source(code, options).build(this.#raw));
  }

  /** A buffer with a copy of `data`. */
  buffer<T extends TypedArray>(data: T): Buffer<T>;
  /** A buffer of `length` zeros, as in `buffer(Float32Array, 1024)`. */
  buffer<T extends TypedArray>(type: ArrayType<T>, length: number): Buffer<T>;
  buffer<T extends TypedArray>(first: T | ArrayType<T>, length = 0): Buffer<T> {
    if (typeof first === "function") {
      if (!first.BYTES_PER_ELEMENT) throw new TypeError(`a buffer's type must be a typed array's, not ${first.name}`);
      const [count = 0] = sizes("a buffer's length", length);
      if (count === 0) throw new WgclError("CL_INVALID_BUFFER_SIZE", `buffer(${first.name}, length) needs a length above 0`);
      return new Buffer(raw.Memory.buffer(this.#raw, count * first.BYTES_PER_ELEMENT), first, count);
    }
    const bytes = bytesOf(first, "a buffer's data");
    const memory = raw.Memory.buffer(this.#raw, bytes.length, bytes);
    return new Buffer(memory, first.constructor as ArrayType<T>, first.length);
  }

  /** An image. */
  image<C extends ChannelType = "unorm8">(options: ImageOptions<C>): Image<InstanceType<(typeof CHANNEL_TYPES)[C][1]>>;
  image(options: ImageOptions): Image {
    const keys = ["size", "order", "channelType", "data"];
    if (!("size" in Object(options))) throw wrongType("image's argument", `{ ${keys.join(", ")} }`, options);
    checkKeys("image's options", options, keys);
    const { size, order = "rgba", channelType = "unorm8", data } = options;
    expectOneOf("channel order", order, Object.keys(ORDERS));
    expectOneOf("channel type", channelType, Object.keys(CHANNEL_TYPES));
    const [code, type] = CHANNEL_TYPES[channelType];
    const extent = sizes("an image's size", size);
    const memory = raw.Memory.image(this.#raw, ORDERS[order], code, extent, data && bytesOf(data, "an image's data"));
    if (data) checkElements("image", data.constructor, type);
    return new Image<TypedArray>(memory, type, [...extent]);
  }
}
