import type { Editor, Remark } from "../editor.js";
import { lineOfSyntaxError } from "../languages.js";
import { element, notice } from "../page.js";
import type { FILES, Order, Problem, Reply } from "./messages.js";
import { ResultPane } from "./pane.js";
import { startRun } from "./sandbox.js";

type Name = keyof typeof FILES;

/** How long the GPU may take to open before the page says why it might. */
const PATIENCE_MS = 5000;
const BUSY =
  "The GPU has not answered yet. If a stopped kernel has a loop that never ends, it is still running, since a page cannot " +
  "interrupt it. Wait for the system to reset the GPU and run again, or restart the browser.";

/** Starts and stops runs, one at a time, and shows what they report. */
export class Runner {
  readonly pane = new ResultPane();
  readonly #stopButton = element("stop", HTMLButtonElement);
  #problems: Problem[] = [];
  #isDone = false;
  #timer: number | undefined;
  /** A finished run stays until the next, since its timers and promises may still print. */
  #end: (() => void) | undefined;

  constructor(
    private readonly editors: Record<Name, Editor>,
    private readonly showEditor: (name: Name) => void,
  ) {
    this.#stopButton.onclick = () => {
      this.#stop("Stopped");
    };
  }

  /** Ends the present run, and removes all that it showed. */
  clear(): void {
    this.#stop("");
    this.pane.clear();
    [this.#problems, this.#isDone] = [[], false];
    this.#mark();
  }

  start(script: string, order: Order): void {
    this.clear();
    this.pane.status = "Opening the GPU";
    this.#timer = setTimeout(notice, PATIENCE_MS, "busy", BUSY);
    this.#stopButton.disabled = false;
    this.#end = startRun(script, order, (reply) => {
      this.#receive(reply, order);
    });
  }

  #stop(status: string): void {
    this.#end?.();
    this.#end = undefined;
    this.#stopWaiting();
    this.pane.status = status;
    this.#stopButton.disabled = true;
  }

  #stopWaiting(): void {
    clearTimeout(this.#timer);
    notice("busy");
  }

  #receive(reply: Reply, order: Order): void {
    if (reply.kind === "opened") {
      this.#stopWaiting();
      this.pane.status = "Running";
    }
    if (reply.kind === "output") this.pane.print(reply.text);
    if (reply.kind === "picture") this.pane.draw(reply.pixels, reply.width);
    if (reply.kind === "problem") this.#add(reply.problem, order);
    if ("figures" in reply) this.pane.showFigures(reply.figures);
    this.#isDone ||= reply.kind === "done";
    if (this.#isDone && this.#end) {
      const count = this.#problems.length;
      this.pane.status = count ? `Done, with ${String(count)} ${count > 1 ? "warnings" : "warning"}` : "Done";
      this.#stopButton.disabled = true;
    }
  }

  #add(problem: Problem, order: Order): void {
    const { editor } = problem;
    if (editor === "host") problem.line ??= lineOfSyntaxError(order.host);
    this.#problems.push(problem);
    this.pane.addProblem(problem, () => {
      if (!editor) return;
      this.showEditor(editor);
      this.editors[editor].goTo(problem.line ?? 1);
    });
    // After an edit, the line may be another.
    if (editor && this.editors[editor].text === order[editor]) this.#mark();
    if (problem.severity === "error") this.#stop("Failed");
  }

  #mark(): void {
    for (const [name, editor] of Object.entries(this.editors)) {
      editor.mark("run", this.#problems.filter((problem): problem is Remark => problem.editor === name && Boolean(problem.line)));
    }
  }
}
