// One run: opens the GPU, builds the kernels and runs the host code. It lives inside the sandbox.

import { BuildError, type Context, createContext, load, type Memory, type Program } from "wgcl";
import { FILES, type Figures, type Order, type Problem, type Reply } from "./messages.js";

/** More output than this would make the page slow. */
const MAX_OUTPUT = { lines: 10_000, characters: 1_000_000 };
const MAX_WARNINGS = 20;
/** Browsers leave a larger canvas blank. */
const MAX_PICTURE_SIDE = 16_384;

let port: MessagePort;
const left = { ...MAX_OUTPUT, warnings: MAX_WARNINGS };

function reply(message: Reply): void {
  port.postMessage(message);
}

function write(text: string): void {
  if (left.lines < 0) return;
  const kept = text.slice(0, left.characters).split(/(?<=\n)/, left.lines).join("");
  left.lines -= kept.split("\n").length - 1;
  left.characters -= kept.length;
  reply({ kind: "output", text: kept });
  if (kept.length < text.length) {
    left.lines = -1;
    const message = "The rest of the output is not shown: the limit is 10,000 lines or a million characters.";
    reply({ kind: "problem", problem: { severity: "warning", message } });
  }
}

function print(...values: unknown[]): void {
  const isPlain = (value: unknown) => value instanceof Object && value.toString === Object.prototype.toString;
  const json = (value: unknown) => JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? String(part) : part));
  const show = (value: unknown) => (value instanceof Promise ? "a promise, which needs an await" : isPlain(value) ? json(value) : String(value));
  write(`${values.map(show).join(" ")}\n`);
}

/** The first place in `text` that is a line of this editor's file. */
function place(editor: keyof typeof FILES, text = ""): Pick<Problem, "editor" | "line"> | undefined {
  const line = new RegExp(`${FILES[editor]}:(\\d+)`).exec(text)?.[1];
  return line ? { editor, line: Number(line) } : undefined;
}

function warn(message: string): void {
  const where = place("kernel", message) ?? place("host", new Error().stack);
  if (left.warnings-- > 0) reply({ kind: "problem", problem: { severity: "warning", message, ...where } });
}

function fail(error: unknown): void {
  let problem: Problem = { severity: "error", message: String(error) };
  if (error instanceof BuildError) {
    const first = error.diagnostics.find(({ severity }) => severity === "error");
    problem = { ...problem, message: `The OpenCL C does not build: ${first?.message ?? error.log}`, ...(first && { editor: "kernel", line: first.line }) };
  } else if (error instanceof Error) {
    const where = place("host", error.stack) ?? place("kernel", error.message);
    problem = { ...problem, ...(error instanceof SyntaxError && { editor: "host" }), ...where };
  }
  reply({ kind: "problem", problem });
}

function kernelsOf(program: Program): object {
  const kernels = Object.fromEntries(program.kernelNames.map((name) => [name, program.kernel(name)]));
  return new Proxy(kernels, {
    get(target, name) {
      if (name in target || typeof name === "symbol" || name === "toJSON") return Reflect.get(target, name) as unknown;
      throw new ReferenceError(`there is no kernel '${name}'; the OpenCL C has ${program.kernelNames.join(", ") || "none"}`);
    },
  });
}

/** Resolvers of the pictures that the page has yet to show. */
const unshown: (() => void)[] = [];

async function show(context: Context, memory: Memory, width: number, figures: () => Figures): Promise<void> {
  const pixels = new Uint8ClampedArray((await context.queue.read(memory)).buffer as ArrayBuffer);
  if (!Number.isInteger(width) || width < 1 || pixels.length % (4 * width) !== 0) {
    throw new RangeError(`show(pixels, width): ${String(pixels.length)} bytes are not whole rows of ${String(width)} RGBA pixels`);
  }
  if (Math.max(width, pixels.length / 4 / width) > MAX_PICTURE_SIDE) {
    throw new RangeError(`show(pixels, width): a picture may have ${String(MAX_PICTURE_SIDE)} pixels a side`);
  }
  reply({ kind: "picture", pixels, width, figures: figures() });
  await new Promise<void>((resolve) => unshown.push(resolve));
}

async function run({ wasm, kernel, host, check }: Order): Promise<void> {
  await load(wasm);
  // With `check`, the package sends each message to the console too.
  const context = await createContext({ check, onPrint: write, onMessage: check ? undefined : warn });
  reply({ kind: "opened" });
  const start = performance.now();
  const program = context.build(kernel, { name: FILES.kernel });
  const built = performance.now();
  const figures = () => ({ buildMs: built - start, runMs: performance.now() - built, peakBytes: context.accounts.peak });
  const scope = {
    kernels: kernelsOf(program),
    queue: context.queue,
    buffer: context.buffer.bind(context),
    image: context.image.bind(context),
    show: (memory: Memory, width: number) => show(context, memory, width, figures),
    print,
  };
  // The host code starts on the first line, so that a stack trace's line numbers are the editor's.
  const wrapped = `({ ${Object.keys(scope).join()} }) => async () => {${host}\n}\n//# sourceURL=${FILES.host}`;
  await (globalThis.eval(wrapped) as (given: typeof scope) => () => Promise<void>)(scope)();
  await context.queue.finish();
  reply({ kind: "done", figures: figures() });
}

onmessage = ({ data, ports: [given] }: MessageEvent<Order>) => {
  if (!given) return;
  port = given;
  port.onmessage = () => unshown.shift()?.();
  console.log = print;
  console.warn = (...values: unknown[]) => {
    warn(values.map(String).join(" ").replace(/^wgcl: /, ""));
  };
  for (const type of ["error", "unhandledrejection"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      fail(event instanceof ErrorEvent ? (event.error ?? event.message) : (event as PromiseRejectionEvent).reason);
    });
  }
  run(data).catch(fail);
};
