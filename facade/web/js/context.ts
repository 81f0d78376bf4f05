import * as raw from "../wasm/wgcl_web.js";
import { type ArrayType, bytesOf, sizes, type TypedArray } from "./arrays.js";
import { WgclError } from "./errors.js";
import { Buffer, CHANNEL_TYPES, type ChannelType, Image, type ImageOptions, ORDERS } from "./memory.js";
import { guarded, load } from "./module.js";
import { type BuildOptions, type Code, Program, source } from "./program.js";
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
  createQueue({ profiling = false }: { profiling?: boolean } = {}): Queue {
    return new Queue(new raw.Queue(this.#raw, profiling));
  }

  /** Builds OpenCL C or SPIR-V. Throws a {@link BuildError}, which carries the log. */
  build(code: Code, options: BuildOptions = {}): Program {
    return new Program(source(code, options).build(this.#raw));
  }

  /** A buffer with a copy of `data`. */
  buffer<T extends TypedArray>(data: T): Buffer<T>;
  /** A buffer of `length` zeros, as in `buffer(Float32Array, 1024)`. */
  buffer<T extends TypedArray>(type: ArrayType<T>, length: number): Buffer<T>;
  buffer<T extends TypedArray>(first: T | ArrayType<T>, length = 0): Buffer<T> {
    if (typeof first === "function") {
      const [count = 0] = sizes(length);
      return new Buffer(raw.Memory.buffer(this.#raw, count * first.BYTES_PER_ELEMENT), first, count);
    }
    const memory = raw.Memory.buffer(this.#raw, first.byteLength, bytesOf(first));
    return new Buffer(memory, first.constructor as ArrayType<T>, first.length);
  }

  /** An image. */
  image<C extends ChannelType = "unorm8">(options: ImageOptions<C>): Image<InstanceType<(typeof CHANNEL_TYPES)[C][1]>>;
  image({ size, order = "rgba", channelType = "unorm8", data }: ImageOptions): Image {
    if (!Object.hasOwn(CHANNEL_TYPES, channelType)) throw new TypeError(`'${channelType}' is no channel type`);
    const [code, type] = CHANNEL_TYPES[channelType];
    const memory = raw.Memory.image(this.#raw, ORDERS[order], code, sizes(size), data && bytesOf(data));
    return new Image<TypedArray>(memory, type, [...size]);
  }
}
