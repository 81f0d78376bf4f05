import type { Diagnostic, Translation } from "wgcl";

export interface Request {
  module: WebAssembly.Module;
  source: string;
}

export interface Translated {
  /** Absent if the source does not build. */
  kernels?: Translation[];
  log: string;
  diagnostics: Diagnostic[];
  ms: number;
}

/** Translates in a worker. A new request replaces one that is under way, which is never answered. */
export class Translator {
  #worker: Worker | undefined;
  #isBusy = false;

  constructor(private readonly module: WebAssembly.Module) {}

  translate(source: string): Promise<Translated> {
    if (this.#isBusy) this.#discard();
    const worker = (this.#worker ??= new Worker("wgsl/worker.js", { type: "module" }));
    this.#isBusy = true;
    worker.postMessage({ module: this.module, source } satisfies Request);
    return new Promise((resolve) => {
      worker.onmessage = ({ data }: MessageEvent<Translated>) => {
        this.#isBusy = false;
        // A failure with no place in the source may have been a panic, which leaves the module unusable.
        if (!data.kernels && data.diagnostics.length === 0) this.#discard();
        resolve(data);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        this.#discard();
        resolve({ log: event.message || "wgsl/worker.js did not load. Check the connection, and reload.", diagnostics: [], ms: 0 });
      };
    });
  }

  #discard(): void {
    if (this.#worker) Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
    this.#worker = undefined;
    this.#isBusy = false;
  }
}
