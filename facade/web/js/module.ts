import instantiate, { install } from "../wasm/wgcl_web.js";
import { BuildError, WgclError } from "./errors.js";

const NOT_LOADED =
  "\nwgcl_web_bg.wasm did not load. If a bundler has moved it, call load(url) first; " +
  'under Vite 7 or earlier, set optimizeDeps.exclude to ["wgcl"].';

let loading: Promise<void> | undefined;
/** A panic ends the code that would settle these promises. */
const waiting = new Set<(error: Error) => void>();

function makeError(code: string, message: string): Error {
  return code === "CL_BUILD_PROGRAM_FAILURE" ? new BuildError(message) : new WgclError(code, message);
}

function onPanic(message: string): void {
  const error = new WgclError("CL_OUT_OF_HOST_MEMORY", `wgcl has failed, and the page must be loaded again: ${message}`);
  for (const reject of waiting) reject(error);
  console.error(error);
}

/**
 * Loads the WebAssembly module, once. Everything else does so by itself; call this first only to say where the module
 * is, if your bundler moves it, or to pass its bytes, as Node.js needs.
 */
export function load(module?: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= instantiate(module === undefined ? undefined : { module_or_path: module }).then(
    () => {
      install(makeError, onPanic);
    },
    (error: unknown) => {
      loading = undefined;
      if (module === undefined && error instanceof Error && !(error instanceof DOMException)) error.message += NOT_LOADED;
      throw error;
    },
  );
  return loading;
}

/** @internal */
export function guarded<T>(promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.add(reject);
    promise.then(resolve, reject).finally(() => waiting.delete(reject));
  });
}
