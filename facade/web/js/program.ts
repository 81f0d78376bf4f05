import * as raw from "../wasm/wgcl_web.js";
import { ARRAY_TYPES, bytesOf, pack, type Scalar, sizes } from "./arrays.js";
import { checkKeys, describe, expectOneOf, wrongType } from "./checks.js";
import { Buffer, Image, type Memory } from "./memory.js";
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
export const BUILD_KEYS = ["options", "headers", "name", "specialize"];

/** WebAssembly's glue takes whatever is empty for an empty string, and misreads anything else. */
function expectText(what: string, value: unknown): void {
  if (typeof value !== "string" && String(value) !== "") throw wrongType(what, "a string", value);
}

/** @internal */
export function source(code: Code, given: BuildOptions): raw.Source {
  const { options = "", headers = {}, name = "source.cl", specialize = {} } = given;
  const input = code instanceof ArrayBuffer ? new Uint8Array(code) : code;
  if (typeof input !== "string" && !ArrayBuffer.isView(input)) {
    throw wrongType("the source", "a string or the bytes of a SPIR-V module", input);
  }
  expectText("'options'", options);
  if (typeof input === "string") {
    expectText("'name'", name);
    for (const [file, text] of Object.entries(headers)) expectText(`the header '${file}'`, text);
  }
  const plain =
    typeof input === "string"
      ? new raw.Source(input, name, options, Object.entries(headers).flat())
      : raw.Source.spirv(bytesOf(input), options);
  const set = (all: raw.Source, [id, value]: [string, ArrayBufferView]) =>
    all.specialize(sizes("a constant's id", Number(id))[0] ?? 0, bytesOf(value, `the constant ${id}`));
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
  checkKeys("translate's options", options, [...BUILD_KEYS, "localSize"]);
  await load();
  const [x = 1, y = 1, z = 1] = sizes("'localSize'", options.localSize ?? 64);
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
    expectText("a kernel's name", name);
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

  #set(index: number, parameter: Parameter, value: unknown): void {
    const { kind } = parameter;
    if (kind === "buffer" && value === null) {
      this.raw.set_null(index);
    } else if (kind === "buffer" && value instanceof Buffer) {
      checkPointee(parameter, value.type);
      this.raw.set_memory(index, value.raw);
    } else if (kind === "image" && value instanceof Image) {
      this.raw.set_memory(index, value.raw);
    } else if (kind === "struct" && ArrayBuffer.isView(value)) {
      this.raw.set_bytes(index, bytesOf(value));
    } else if (kind === "value" && isNumbers(value)) {
      this.#setNumbers(index, parameter, value);
    } else if (kind === "local" && "localBytes" in Object(value)) {
      checkKeys("a local argument", value, ["localBytes"]);
      const { localBytes } = value as { localBytes: number };
      if (!(localBytes >= 0)) throw new RangeError(`localBytes must be a number of bytes, not ${describe(localBytes)}`);
      this.raw.set_local(index, localBytes);
    } else if (kind === "sampler" && "filter" in Object(value) && !isNumbers(value)) {
      checkKeys("a sampler", value, ["filter", "addressing", "normalized"]);
      const { normalized = false, addressing = "clamp-to-edge", filter } = value as Sampler;
      expectOneOf("filter", filter, FILTERS);
      expectOneOf("addressing mode", addressing, ADDRESSING);
      this.raw.set_sampler(index, normalized, ADDRESSING.indexOf(addressing), filter === "linear");
    } else {
      throw new TypeError(`it takes ${wanted(parameter)}, not ${describe(value)}`);
    }
  }

  #setNumbers(index: number, parameter: Parameter, value: Numbers): void {
    const { scalar = "int", lanes, signless } = parameter;
    const numbers = typeof value === "object" ? Array.from(value) : [value];
    // A vector of three has the size of one of four.
    if (lanes === 3 && numbers.length === 3) numbers.push(0);
    if (numbers.length !== (lanes === 3 ? 4 : lanes)) {
      throw new TypeError(`it takes ${wanted(parameter)}, not an array of ${String(numbers.length)}`);
    }
    const unsigned = signless && numbers.every((number) => number >= 0) ? UNSIGNED[scalar] : undefined;
    if (scalar === "half") this.raw.set_halves(index, new Float64Array(pack(Float64Array, numbers).buffer));
    else this.raw.set_bytes(index, pack(unsigned ?? ARRAY_TYPES[scalar], numbers));
  }
}

type Numbers = number | bigint | ArrayLike<number | bigint>;

function isNumbers(value: unknown): value is Numbers {
  return typeof value === "number" || typeof value === "bigint" || Array.isArray(value) || ArrayBuffer.isView(value);
}

/** Names are compared, since a browser may have no Float16Array. */
function checkPointee({ scalar, signless }: Parameter, { name }: { name: string }): void {
  if (!scalar) return;
  const own = scalar === "half" ? "Float16Array" : ARRAY_TYPES[scalar].name;
  const suitable = [own, ARRAY_TYPES[scalar].name, signless && UNSIGNED[scalar]?.name, "Uint8Array", "Uint8ClampedArray"];
  if (!suitable.includes(name)) throw new TypeError(`it takes a buffer of ${own}, not one of ${name}`);
}

const UNSIGNED: Partial<Record<Scalar, (typeof ARRAY_TYPES)[Scalar]>> = {
  char: Uint8Array,
  short: Uint16Array,
  int: Uint32Array,
  long: BigUint64Array,
};

function wanted({ kind, lanes = 1 }: Parameter): string {
  return {
    value: lanes === 1 ? "a number" : `an array of ${String(lanes)} numbers`,
    struct: "a typed array or DataView of the struct's bytes",
    buffer: "a buffer from buffer(), or null",
    local: "{ localBytes }",
    image: "an image from image()",
    sampler: "{ filter, addressing, normalized }",
  }[kind];
}
