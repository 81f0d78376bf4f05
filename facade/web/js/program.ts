import * as raw from "../wasm/wgcl_web.js";
import { ARRAY_TYPES, bytesOf, pack, type Scalar, sizes } from "./arrays.js";
import { Buffer, Memory } from "./memory.js";
import { load } from "./module.js";

/** How to build a source. */
export interface BuildOptions {
  /** OpenCL's build options, such as `-D N=16 -cl-fast-relaxed-math`. */
  options?: string;
  /** The text of each file that `#include` may name. */
  headers?: Readonly<Record<string, string>>;
  /** The source's name in messages. */
  name?: string;
  /** The specialisation constants of SPIR-V, each as a typed array of one element: `{ 0: Int32Array.of(16) }`. */
  specialize?: Readonly<Record<number, ArrayBufferView>>;
}

/** OpenCL C, or the bytes of a SPIR-V module. */
export type Code = string | ArrayBuffer | ArrayBufferView;

/** @internal */
export function source(code: Code, given: BuildOptions): raw.Source {
  const { options = "", headers = {}, name = "source.cl", specialize = {} } = given;
  const input = code instanceof ArrayBuffer ? new Uint8Array(code) : code;
  if (typeof input !== "string" && !ArrayBuffer.isView(input)) {
    throw new TypeError("the source must be a string, or the bytes of a SPIR-V module");
  }
  const plain =
    typeof input === "string"
      ? new raw.Source(input, name, options, Object.entries(headers).flat())
      : raw.Source.spirv(bytesOf(input), options);
  const set = (all: raw.Source, [id, value]: [string, ArrayBufferView]) =>
    all.specialize(sizes(Number(id))[0] ?? 0, bytesOf(value));
  return Object.entries(specialize).reduce(set, plain);
}

/** One kernel as a WGSL module, for distinct whole buffers and a range that one dispatch covers. */
export interface Translation {
  kernel: string;
  wgsl: string;
  entryPoint: string;
  localSize: [number, number, number];
  /** The bindings of group 0, in order. `argument` names the kernel's parameter. */
  bindings: { role: string; type: "storage" | "read-only-storage" | "uniform"; argument?: string }[];
  /** What each 32-bit word of the `parameters` binding holds. */
  parameters: string[];
  /** The contents of the `constants` binding. */
  constants: Uint8Array;
  /** The first contents of the `variables` binding, which all kernels of the source share. */
  variables: Uint8Array;
  /** The warnings and notes on the whole source. */
  log: string;
}

/** Translates each kernel to WGSL that any browser accepts. It needs no WebGPU. Rejects with a {@link BuildError}. */
export async function translate(
  code: Code,
  options: BuildOptions & { localSize?: number | readonly number[] } = {},
): Promise<Translation[]> {
  await load();
  const [x = 1, y = 1, z = 1] = sizes(options.localSize ?? 64);
  return source(code, options).translate(x, y, z) as Translation[];
}

/** A built program. */
export class Program {
  readonly #raw: raw.Program;
  /** The compiler's warnings and notes. */
  readonly log: string;
  /** The names of its kernels, in source order. */
  readonly kernelNames: readonly string[];

  /** @internal */
  constructor(program: raw.Program) {
    this.#raw = program;
    this.log = program.log();
    this.kernelNames = program.kernel_names();
  }

  /** The kernel of this name. */
  kernel(name: string): Kernel {
    return new Kernel(this.#raw.kernel(name), name);
  }
}

/** One parameter of a kernel. */
export interface Parameter {
  name: string;
  /** As the source spells it, without qualifiers: `float4*`. */
  type: string;
  kind: "value" | "struct" | "buffer" | "local" | "image" | "sampler";
  /** The scalar type of the value, or of what the pointer points to. */
  scalar?: Scalar;
  /** How many of them make the vector; 1 for a scalar. */
  lanes?: number;
  /** The SPIR-V does not say whether its integers are signed, so either kind suits it. */
  signless?: true;
}

const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"] as const;
const FILTERS = ["nearest", "linear"] as const;

/** The argument for a `sampler_t`. */
export interface Sampler {
  /** False by default. */
  normalized?: boolean;
  /** `clamp-to-edge` by default. */
  addressing?: (typeof ADDRESSING)[number];
  filter: (typeof FILTERS)[number];
}

/**
 * A number for a scalar, an array of them for a vector, a typed array or `DataView` for a struct's bytes, a buffer or
 * `null` for a pointer, `{ localBytes }` for a `local` pointer, an image, or a sampler.
 */
export type Argument =
  | number
  | bigint
  | readonly (number | bigint)[]
  | ArrayBufferView
  | Memory
  | null
  | { localBytes: number }
  | Sampler;

/** A kernel of a program. */
export class Kernel {
  /** @internal */
  readonly raw: raw.Kernel;
  /** Its parameters, in order. */
  readonly parameters: readonly Parameter[];

  /** @internal */
  constructor(
    kernel: raw.Kernel,
    /** Its name. */
    readonly name: string,
  ) {
    this.raw = kernel;
    this.parameters = kernel.parameters() as Parameter[];
  }

  /** @internal */
  bind(values: readonly Argument[]): void {
    if (values.length !== this.parameters.length) {
      const names = this.parameters.map((parameter) => parameter.name).join(", ");
      throw new TypeError(`${this.name}(${names}) was given ${String(values.length)} arguments`);
    }
    this.parameters.forEach((parameter, index) => {
      try {
        this.#set(index, parameter, values[index]);
      } catch (error) {
        if (error instanceof TypeError || error instanceof RangeError) {
          error.message = `argument '${parameter.type} ${parameter.name}' of ${this.name}: ${error.message}`;
        }
        throw error;
      }
    });
  }

  #set(index: number, { kind, scalar, lanes, signless }: Parameter, value: Argument | undefined): void {
    const unsigned = signless && scalar && UNSIGNED[scalar];
    if (value instanceof Memory) {
      const suits = (type: unknown) =>
        !scalar || [ARRAY_TYPES[scalar], unsigned, Uint8Array, Uint8ClampedArray].some((t) => t === type);
      if (value instanceof Buffer && !suits(value.type)) throw new TypeError(`it cannot be a buffer of ${value.type.name}`);
      this.raw.set_memory(index, value.raw);
    } else if (value === null) {
      this.raw.set_null(index);
    } else if (kind === "struct" && ArrayBuffer.isView(value)) {
      this.raw.set_bytes(index, bytesOf(value));
    } else if (kind === "value" && scalar) {
      const numbers = (ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : [value].flat()) as number[];
      if (lanes === 3 && numbers.length === 3) numbers.push(0);
      const type = unsigned && numbers.every((number) => number >= 0) ? unsigned : ARRAY_TYPES[scalar];
      if (scalar === "half") this.raw.set_halves(index, new Float64Array(pack(Float64Array, numbers).buffer));
      else this.raw.set_bytes(index, pack(type, numbers));
    } else if (typeof value === "object" && "localBytes" in value) {
      this.raw.set_local(index, value.localBytes);
    } else if (kind === "sampler" && typeof value === "object" && "filter" in value && !Array.isArray(value)) {
      const { normalized = false, addressing = "clamp-to-edge", filter } = value as Sampler;
      if (!FILTERS.includes(filter)) throw new TypeError(`'${filter}' is no filter`);
      this.raw.set_sampler(index, normalized, ADDRESSING.indexOf(addressing), filter === "linear");
    } else {
      throw new TypeError(`it takes ${WANTED[kind]}`);
    }
  }
}

const UNSIGNED: Partial<Record<Scalar, (typeof ARRAY_TYPES)[Scalar]>> = {
  char: Uint8Array,
  short: Uint16Array,
  int: Uint32Array,
  long: BigUint64Array,
};

const WANTED: Record<Parameter["kind"], string> = {
  value: "numbers",
  struct: "a typed array or DataView of the struct's bytes",
  buffer: "a buffer from context.buffer(), or null",
  local: "{ localBytes }",
  image: "an image from context.image()",
  sampler: "{ filter, addressing, normalized }",
};
