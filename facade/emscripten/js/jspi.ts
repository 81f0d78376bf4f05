// JavaScript Promise Integration, which suspends a WebAssembly stack until a promise settles.

interface Jspi {
  Suspending: new (pause: (milliseconds: number) => Promise<void>) => WebAssembly.ImportValue;
  promising(run: () => void): () => Promise<void>;
}

const jspi = "Suspending" in WebAssembly ? (WebAssembly as unknown as Jspi) : undefined;

export const hasJspi = jspi !== undefined;

/** Calls an export of a module on a stack that can be suspended, if the browser has such stacks. */
export async function suspendably(run: () => void): Promise<void> {
  if (jspi) await jspi.promising(run)();
  else run();
}

/**
 * Suspending throws if JavaScript lies between the caller and `promising`, and Rust cannot catch that. This module does.
 *
 *     (import "i" "f" (func $pause (param f64)))
 *     (func (export "f") (param f64) (result i32)
 *       (block (try_table (catch_all 0) (call $pause (local.get 0))) (return (i32.const 1)))
 *       (i32.const 0))
 */
const CATCHER = [
  [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  [1, 10, 2, 0x60, 1, 0x7c, 0, 0x60, 1, 0x7c, 1, 0x7f],
  [2, 7, 1, 1, 0x69, 1, 0x66, 0, 0],
  [3, 2, 1, 1],
  [7, 5, 1, 1, 0x66, 0, 1],
  [10, 22, 1, 20, 0, 0x02, 0x40, 0x1f, 0x40, 1, 2, 0, 0x20, 0, 0x10, 0, 0x0b, 0x41, 1, 0x0f, 0x0b, 0x41, 0, 0x0b],
];

/** An import that suspends its caller for as long as `pause` takes, and says whether it could. */
export function suspender(pause: (milliseconds: number) => Promise<void>): WebAssembly.ImportValue {
  if (!jspi) return () => false;
  const module = new WebAssembly.Module(new Uint8Array(CATCHER.flat()));
  return new WebAssembly.Instance(module, { i: { f: new jspi.Suspending(pause) } }).exports.f as WebAssembly.ImportValue;
}
