import type * as raw from "../wasm/wgcl_web.js";
import { bytesOf, pack, sizes, type TypedArray } from "./arrays.js";
import { checkElements, checkKeys, wrongType } from "./checks.js";
import { type Buffer, expectMemory, type Memory } from "./memory.js";
import { guarded } from "./module.js";
import { type Argument, Kernel } from "./program.js";

/** A size in one to three dimensions. */
export type Size = number | readonly number[];

/** The work-items of a launch. Without `local`, a good work-group size is chosen. */
export type Range = Size | { global: Size; local?: Size; offset?: Size };

const RANGE_KEYS = ["global", "local", "offset"];

function rangeSizes(range: Range): [Uint32Array, Uint32Array?, Uint32Array?] {
  if (["number", "bigint"].includes(typeof range) || Array.isArray(range)) return [sizes("the range", range as Size)];
  if (!("global" in Object(range))) {
    throw wrongType("the range", "a size, an array of sizes or { global, local, offset }", range);
  }
  checkKeys("the range", range, RANGE_KEYS);
  const { global, local, offset } = range as Exclude<Range, Size>;
  const optional = (what: string, size?: Size) => (size === undefined ? undefined : sizes(what, size));
  return [sizes("'global'", global), optional("'local'", local), optional("'offset'", offset)];
}

/** When a command passed each stage, in milliseconds on one clock. */
export interface Profile {
  queued: number;
  submitted: number;
  started: number;
  ended: number;
}

/** The progress of a command. */
export class Event {
  /** @internal */
  readonly raw: raw.Event;

  /** @internal */
  constructor(event: raw.Event) {
    this.raw = event;
  }

  /** How far the command has got. Asking starts it, if it has not started. */
  get status(): "queued" | "submitted" | "complete" | "failed" {
    return this.raw.status();
  }

  /** Resolves when the command is complete, and rejects if it fails. */
  done(): Promise<void> {
    return guarded(this.raw.done());
  }

  /** The times of a complete command on a queue with `profiling`. */
  profile(): Profile {
    return this.raw.profile() as Profile;
  }
}

/** Runs commands in the order in which they are given. No method waits; the data given to one is copied at once. */
export class Queue {
  readonly #raw: raw.Queue;

  /** @internal */
  constructor(queue: raw.Queue) {
    this.#raw = queue;
  }

  /** Launches a kernel. */
  launch(kernel: Kernel, range: Range, ...args: Argument[]): void {
    this.#launch(kernel, range, args, false);
  }

  /** Launches a kernel, and gives its event. */
  submit(kernel: Kernel, range: Range, ...args: Argument[]): Event {
    return new Event(this.#launch(kernel, range, args, true) as raw.Event);
  }

  #launch(kernel: Kernel, range: Range, args: Argument[], wantsEvent: boolean): raw.Event | undefined {
    if (!(kernel instanceof Kernel)) throw wrongType("the first argument", "a kernel from program.kernel()", kernel);
    const [global, local, offset] = rangeSizes(range);
    kernel.bind(args);
    return this.#raw.launch(kernel.raw, global, local, offset, wantsEvent);
  }

  /** The contents of a buffer or an image, once earlier commands are done. */
  async read<T extends TypedArray>(from: Memory<T>): Promise<T> {
    const bytes = await guarded(this.#raw.read(expectMemory("read's source", from)));
    return new from.type(bytes.buffer);
  }

  /** Replaces the contents of a buffer or an image with data of the same size. */
  write(to: Memory, data: ArrayBufferView): void {
    this.#raw.write(expectMemory("write's destination", to), bytesOf(data, "write's data"));
    checkElements("write", data.constructor, to.type);
  }

  /** Copies between buffers or images of the same size. */
  copy(from: Memory, to: Memory): void {
    this.#raw.copy(expectMemory("copy's source", from), expectMemory("copy's destination", to));
    checkElements("copy", from.type, to.type);
  }

  /** Sets every element of a buffer. */
  fill(to: Buffer, value: number | bigint): void {
    this.#raw.fill(expectMemory("fill's destination", to), pack(to.type, [value]));
  }

  /** An event that completes with all the commands given so far. */
  marker(): Event {
    return new Event(this.#raw.marker());
  }

  /** Holds later commands back until an event, perhaps of another queue, is complete. */
  waitFor(event: Event): void {
    if (!(event instanceof Event)) throw wrongType("waitFor's argument", "an event from submit() or marker()", event);
    this.#raw.wait_for(event.raw);
  }

  /** Starts the commands given so far. Reading, and asking after an event, do so too. */
  flush(): void {
    this.#raw.flush();
  }

  /** Resolves when all the commands given so far are complete. */
  finish(): Promise<void> {
    return this.marker().done();
  }
}
