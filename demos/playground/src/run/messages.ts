/** The names of the two texts in messages and stack traces. */
export const FILES = { kernel: "kernel.cl", host: "host.js" } as const;

/** What a run's worker is given, with a port for its replies. */
export interface Order {
  wasm: ArrayBuffer;
  kernel: string;
  host: string;
  check: boolean;
}

/** Something wrong with a run. An error ends it, and a warning does not. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  editor?: keyof typeof FILES;
  line?: number;
}

export interface Figures {
  buildMs: number;
  runMs: number;
  peakBytes: number;
}

/** The page answers a picture with an empty message once it is on the screen. */
export type Reply =
  | { kind: "opened" }
  | { kind: "output"; text: string }
  | { kind: "picture"; pixels: Uint8ClampedArray<ArrayBuffer>; width: number; figures: Figures }
  | { kind: "problem"; problem: Problem }
  | { kind: "done"; figures: Figures };
