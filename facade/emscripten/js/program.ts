/** What `library.js` shows of the program. */
export interface Program {
  memory: WebAssembly.Memory;
  table: WebAssembly.Table;
  /** The address of the datum that `pack/src/object.rs` describes. */
  driver: number;
  stackSize: number;
  stackSave(): number;
  stackRestore(pointer: number): void;
  /** Emscripten must not shut its runtime down while the program waits. */
  keepAlive(): void;
  letDie(): void;
  /** Whether it will do so when the program exits. */
  wouldShutDown(): boolean;
  hasEnded(): boolean;
  /** Takes what the program throws, which includes its exit. */
  handleException(thrown: unknown): void;
}

/** The driver's exports, beyond those for its bindings. */
export interface Driver {
  __stack_pointer: WebAssembly.Global;
  __wbindgen_start(): void;
  wgcl_load(): void;
  wgcl_allocate_stacks(bytes: number): number;
  wgcl_run_callbacks: () => void;
  wgcl_run_exit_handlers: () => void;
}
