import type { Context, Memory } from "wgcl";
import type { ResultPane } from "./page.js";

type Host = (...values: unknown[]) => Promise<void>;
const AsyncFunction = (Object.getPrototypeOf(async () => Promise.resolve()) as { constructor: unknown })
  .constructor as new (...parametersAndBody: string[]) => Host;

/** Builds the kernels and runs the host code, one run at a time. */
export class Runner {
  /** The memory of the last run, which the next gives back to the pool. */
  #memory: Memory[] = [];
  #current = new AbortController();
  #finished = Promise.resolve();

  constructor(
    private readonly context: Context,
    private readonly pane: ResultPane,
  ) {}

  /** Stops the present run at its next picture, then starts this one. */
  start(kernel: string, host: string): void {
    this.#current.abort();
    const { signal } = (this.#current = new AbortController());
    this.#finished = this.#finished.then(async () => {
      if (signal.aborted) return;
      this.pane.clear();
      this.pane.status = "Running";
      try {
        await this.#run(kernel, host, signal);
        this.pane.status = "Done";
      } catch (error) {
        if (error === signal.reason) return;
        this.pane.print(String(error));
        this.pane.status = "Failed";
      }
    });
  }

  async #run(kernel: string, host: string, signal: AbortSignal): Promise<void> {
    const { context, pane } = this;
    for (const memory of this.#memory.splice(0)) memory.release();
    const start = performance.now();
    const program = context.build(kernel, { name: "kernel.cl" });
    const built = performance.now();
    const tracked = (make: (...values: never[]) => Memory) => (...values: never[]) => {
      const memory = make.apply(context, values);
      this.#memory.push(memory);
      return memory;
    };
    const scope = {
      queue: context.queue,
      kernels: Object.fromEntries(program.kernelNames.map((name) => [name, program.kernel(name)])),
      buffer: tracked(context.buffer.bind(context)),
      image: tracked(context.image.bind(context)),
      print: (...values: unknown[]) => {
        pane.print(`${values.map(String).join(" ")}\n`);
      },
      show: async (memory: Memory, width: number) => {
        const pixels = await context.queue.read(memory);
        signal.throwIfAborted();
        pane.draw(pixels, width);
        pane.showFigures(built - start, performance.now() - built, context.accounts);
        await new Promise(requestAnimationFrame);
      },
    };
    await new AsyncFunction(...Object.keys(scope), host)(...Object.values(scope));
    await context.queue.finish();
    pane.showFigures(built - start, performance.now() - built, context.accounts);
  }
}
