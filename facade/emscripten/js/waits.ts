// Who may run when. JSPI switches the engine's stack, but not the two in memory, the program's and the driver's.
//
// A caller that waits leaves its frames on those, and whatever runs meanwhile builds above them. So callers go on in
// the reverse order of their waits. Event callbacks have a pair of stacks to themselves, and need no such order.

import { suspendably } from "./jspi.js";
import { wake } from "./pauses.js";
import type { Driver, Program } from "./program.js";

interface Stacks {
  program: number;
  driver: number;
}

export class Waits {
  /** The waits on the usual stacks, the latest last. */
  #waiting: number[] = [];
  #count = 0;
  #callbackStacks: Stacks | undefined;
  #callbackWait: { id: number; stacks: Stacks } | undefined;
  /** While a callback runs: the usual stacks, as it found them. */
  #usualStacks: Stacks | undefined;
  #hasCallbacks = false;

  constructor(
    private readonly program: Program,
    private readonly driver: () => Driver,
  ) {}

  begin(): number {
    const id = ++this.#count | 0;
    if (this.#usualStacks) {
      this.#callbackWait = { id, stacks: this.#switchTo(this.#usualStacks) };
      this.#usualStacks = undefined;
    } else {
      this.#waiting.push(id);
      this.program.keepAlive();
    }
    return id;
  }

  /** Says whether the caller may go on. If not, it asks again when woken. */
  end(id: number): boolean {
    if (this.program.hasEnded() || this.#usualStacks) return false;
    if (id === this.#callbackWait?.id) {
      this.#usualStacks = this.#switchTo(this.#callbackWait.stacks);
      this.#callbackWait = undefined;
      return true;
    }
    if (id !== this.#waiting.at(-1)) return false;
    this.#waiting.pop();
    this.program.letDie();
    if (this.#waiting.length > 0) wake();
    return true;
  }

  /** The callers that wait now never go on. */
  abandon(): void {
    this.#waiting.splice(0).forEach(() => this.program.letDie());
    this.#callbackWait = undefined;
  }

  scheduleCallbacks(): void {
    if (this.#hasCallbacks) return;
    this.#hasCallbacks = true;
    queueMicrotask(() => {
      if (this.program.hasEnded()) return;
      this.#usualStacks = this.#switchTo((this.#callbackStacks ??= this.#allocateStacks()));
      suspendably(this.driver().wgcl_run_callbacks).catch((thrown: unknown) => {
        this.leaveCallbacks();
        this.program.handleException(thrown);
      });
    });
  }

  leaveCallbacks(): void {
    if (this.#usualStacks) this.#switchTo(this.#usualStacks);
    this.#usualStacks = undefined;
    this.#hasCallbacks = false;
    wake();
  }

  /** Both grow downward from what this gives. */
  #allocateStacks(): Stacks {
    const driver = this.driver().wgcl_allocate_stacks(this.program.stackSize) >>> 0;
    return { driver, program: driver + this.program.stackSize };
  }

  /** Returns the stacks that it leaves. */
  #switchTo(stacks: Stacks): Stacks {
    const pointer = this.driver().__stack_pointer;
    const left = { program: this.program.stackSave(), driver: pointer.value as number };
    this.program.stackRestore(stacks.program);
    pointer.value = stacks.driver;
    return left;
  }
}
