import type * as raw from "../wasm/wgcl_web.js";
import type { ArrayType, TypedArray } from "./arrays.js";
import { wrongType } from "./checks.js";
import { WgclError } from "./errors.js";

/** What buffers and images share. `T` is the typed array that reading gives. */
export abstract class Memory<T extends TypedArray = TypedArray> {
  #raw: raw.Memory | undefined;

  /** @internal */
  constructor(
    memory: raw.Memory,
    /** The kind of typed array that reading gives. */
    readonly type: ArrayType<T>,
  ) {
    this.#raw = memory;
  }

  /** @internal */
  get raw(): raw.Memory {
    if (!this.#raw) throw new WgclError("CL_INVALID_MEM_OBJECT", "the memory object has been released");
    return this.#raw;
  }

  /** Gives the memory back to the pool once no command needs it, rather than at some later garbage collection. */
  release(): void {
    this.#raw?.free();
    this.#raw = undefined;
  }
}

/** @internal */
export function expectMemory(what: string, value: Memory): raw.Memory {
  if (!(value instanceof Memory)) throw wrongType(what, "a buffer or an image", value);
  return value.raw;
}

/** An array in device memory. */
export class Buffer<T extends TypedArray = TypedArray> extends Memory<T> {
  /** @internal */
  get [Symbol.toStringTag](): string {
    return "buffer";
  }

  /** @internal */
  constructor(
    memory: raw.Memory,
    type: ArrayType<T>,
    /** The number of elements. */
    readonly length: number,
  ) {
    super(memory, type);
  }

  /** A part that shares this buffer's memory. To be a kernel's argument, it must start at a multiple of 16 bytes. */
  subarray(start: number, end = this.length): Buffer<T> {
    const size = this.type.BYTES_PER_ELEMENT;
    return new Buffer(this.raw.slice(start * size, end * size), this.type, end - start);
  }
}

/** @internal OpenCL's constant for each channel order. */
export const ORDERS = { r: 0x10b0, rg: 0x10b2, rgba: 0x10b5, bgra: 0x10b6 };

/** OpenCL's constant for each channel type, and the array that holds it. */
export const CHANNEL_TYPES = {
  snorm8: [0x10d0, Int8Array],
  snorm16: [0x10d1, Int16Array],
  unorm8: [0x10d2, Uint8Array],
  unorm16: [0x10d3, Uint16Array],
  sint8: [0x10d7, Int8Array],
  sint16: [0x10d8, Int16Array],
  sint32: [0x10d9, Int32Array],
  uint8: [0x10da, Uint8Array],
  uint16: [0x10db, Uint16Array],
  uint32: [0x10dc, Uint32Array],
  float16: [0x10dd, Uint16Array],
  float32: [0x10de, Float32Array],
} as const;

/** How each channel of an image is stored. */
export type ChannelType = keyof typeof CHANNEL_TYPES;

/** What an image is made from. */
export interface ImageOptions<C extends ChannelType = ChannelType> {
  /** The width, and the height and depth if it has them. */
  size: readonly number[];
  /** `rgba` by default. */
  order?: "r" | "rg" | "rgba" | "bgra";
  /** `unorm8` by default, as in an `ImageData`. */
  channelType?: C;
  /** The pixels, row by row. */
  data?: ArrayBufferView;
}

/** An image of one to three dimensions. */
export class Image<T extends TypedArray = TypedArray> extends Memory<T> {
  /** @internal */
  get [Symbol.toStringTag](): string {
    return "image";
  }

  /** @internal */
  constructor(
    memory: raw.Memory,
    type: ArrayType<T>,
    /** The width, and the height and depth if it has them. */
    readonly size: readonly number[],
  ) {
    super(memory, type);
  }
}
