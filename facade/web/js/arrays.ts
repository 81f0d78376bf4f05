import { describe, wrongType } from "./checks.js";

/** The typed array for each scalar type of OpenCL C. A Uint16Array holds the bits of `half`. */
export const ARRAY_TYPES = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  half: Uint16Array,
  float: Float32Array,
  double: Float64Array,
};

/** A scalar type of OpenCL C. */
export type Scalar = keyof typeof ARRAY_TYPES;

/** Any typed array. */
export type TypedArray = ArrayBufferView & ArrayLike<number | bigint> & { readonly BYTES_PER_ELEMENT: number };

/** The constructor of a typed array, such as `Float32Array`. */
export interface ArrayType<T extends TypedArray> {
  new (buffer: ArrayBuffer): T;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** @internal */
export function bytesOf(view: ArrayBufferView, what = "the data"): Uint8Array {
  if (!ArrayBuffer.isView(view)) throw wrongType(what, "a typed array, such as a Float32Array", view);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** @internal Packs numbers, refusing those that an integer type would change. */
export function pack(type: ArrayType<TypedArray>, values: readonly (number | bigint)[]): Uint8Array {
  const array = new type(new ArrayBuffer(values.length * type.BYTES_PER_ELEMENT));
  const elements = array as Record<number, number | bigint>;
  const isFloat = type.name.startsWith("Float");
  values.forEach((value, index) => {
    if (typeof value !== "number" && typeof value !== "bigint") throw new TypeError(`${describe(value)} is not a number`);
    const isWhole = typeof value === "bigint" || Number.isInteger(value);
    elements[index] = type.name.startsWith("Big") ? BigInt(isWhole ? value : 0) : Number(value);
    if (!isFloat && (!isWhole || BigInt(elements[index]) !== BigInt(value))) {
      throw new RangeError(`${String(value)} does not fit ${type.name}`);
    }
  });
  return bytesOf(array);
}

/** @internal Sizes as WebAssembly takes them. */
export function sizes(what: string, given: number | readonly number[]): Uint32Array {
  try {
    return new Uint32Array(pack(Uint32Array, [given].flat()).buffer);
  } catch (error) {
    if (error instanceof Error) error.message = `${what} takes whole numbers from 0 to 2^32 - 1: ${error.message}`;
    throw error;
  }
}
