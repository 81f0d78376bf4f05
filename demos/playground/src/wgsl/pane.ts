import type { Translation } from "wgcl";
import { Editor } from "../editor.js";
import { WGSL } from "../languages.js";
import { copyOnClick, element, make, milliseconds } from "../page.js";
import { linesFor } from "./lines.js";
import { functionAt, parametersOf } from "./source.js";
import type { Translated } from "./translator.js";

const HINT = "Click a line of the OpenCL C to find its WGSL.";

/** The pane with one kernel's WGSL. Each kernel is a module of its own. */
export class WgslPane {
  readonly #choice = element("choice", HTMLSelectElement);
  readonly #caption = element("linked", HTMLParagraphElement);
  readonly #frame = element("wgsl", HTMLDivElement);
  readonly #status = element("translated", HTMLSpanElement);
  readonly #editor: Editor;
  #source = "";
  #kernels: Translation[] = [];

  constructor(onRun: () => void) {
    this.#editor = new Editor(this.#frame, "WGSL", WGSL, { onRun });
    this.#choice.onchange = () => {
      this.#showChosen();
    };
    copyOnClick(element("copy", HTMLButtonElement), () => this.#editor.text);
  }

  /** The name and parameter list of each kernel. */
  get signatures(): Map<string, string> {
    return new Map(this.#kernels.map(({ kernel }) => [kernel, parametersOf(this.#source, kernel)]));
  }

  showPending(): void {
    this.#status.textContent = "translating";
  }

  /** A failed translation leaves the last good one, dimmed. */
  show(source: string, { kernels, ms }: Pick<Translated, "kernels" | "ms">): void {
    this.#frame.classList.toggle("stale", !kernels);
    this.#status.textContent = !kernels ? "out of date" : kernels.length > 0 ? milliseconds(ms) : "";
    if (!kernels) return;
    [this.#source, this.#kernels] = [source, kernels];
    const chosen = this.#choice.value;
    this.#choice.replaceChildren(...kernels.map(({ kernel }) => Object.assign(make("option", kernel), { selected: kernel === chosen })));
    this.#showChosen();
  }

  /** Shades the WGSL for the line at this offset of the source. */
  link(source: string, offset: number): void {
    if (source !== this.#source) return;
    const owner = functionAt(source, offset);
    if (this.#kernels.some(({ kernel }) => kernel === owner)) this.#choice.value = owner ?? "";
    this.#showChosen();
    const { lines, caption } = linesFor(source, offset, this.#editor.text);
    this.#editor.highlight(lines);
    this.#caption.textContent = caption ?? HINT;
  }

  #showChosen(): void {
    const wgsl = this.#kernels[this.#choice.selectedIndex]?.wgsl ?? "";
    if (wgsl !== this.#editor.text) this.#editor.open(wgsl);
    this.#editor.highlight([]);
    this.#caption.textContent = HINT;
  }
}
