// Starts the driver inside a program. The build wraps this module in a function, so each program has its own state.

import * as bindings from "wgcl-bindings";
import { hasJspi, suspendably, suspender } from "./jspi.js";
import { pause, wake } from "./pauses.js";
import type { Driver, Program } from "./program.js";
import { Waits } from "./waits.js";

/** Resolves to a function that runs the program's exit handlers where they can wait. */
export async function load(program: Program): Promise<() => Promise<void>> {
  const { memory, table } = program;
  const [, size = 0, count = 0] = new Uint32Array(memory.buffer, program.driver, 3);
  const pointers = Array.from(new Uint32Array(memory.buffer, program.driver + 12, count));
  const module = await WebAssembly.compile(new Uint8Array(memory.buffer, program.driver + 12 + 4 * count, size));
  const needs = WebAssembly.Module.imports(module).filter((need) => need.module === "env");

  const waits: Waits = new Waits(program, () => driver);
  const instance = await WebAssembly.instantiate(module, {
    "./wgcl_icd_bg.js": bindings,
    program: { memory, table },
    env: Object.fromEntries(needs.map(({ name }, at) => [name, table.get(pointers[at] ?? 0) as WebAssembly.ImportValue])),
    wgcl: {
      has_jspi: () => hasJspi,
      suspend: suspender(pause),
      wake,
      begin_wait: () => waits.begin(),
      end_wait: (id: number) => waits.end(id),
      schedule_callbacks: () => waits.scheduleCallbacks(),
      leave_callback_stacks: () => waits.leaveCallbacks(),
      begin_exit: () => {
        waits.abandon();
        return program.wouldShutDown();
      },
    },
  });
  const driver = instance.exports as unknown as Driver;
  bindings.__wbg_set_wasm(driver);
  driver.__wbindgen_start();
  driver.wgcl_load();
  return () => suspendably(driver.wgcl_run_exit_handlers);
}
