import { element, make, milliseconds } from "../page.js";
import { FILES, type Figures, type Problem } from "./messages.js";

function bytes(count: number): string {
  return count < 2 ** 20 ? `${Math.ceil(count / 1024).toFixed(0)} KiB` : `${(count / 2 ** 20).toFixed(1)} MiB`;
}

/** The pane with a run's problems, picture, output and figures. */
export class ResultPane {
  readonly #canvas = element("picture", HTMLCanvasElement);
  readonly #output = element("output", HTMLPreElement);
  readonly #status = element("status", HTMLSpanElement);
  readonly #problems = element("problems", HTMLUListElement);
  readonly #figures = element("figures", HTMLDListElement);

  clear(): void {
    this.#canvas.hidden = true;
    for (const part of [this.#output, this.#figures, this.#status, this.#problems]) part.replaceChildren();
  }

  /** On a narrow screen the pane is below the editor. */
  reveal(): void {
    element("result", HTMLElement).scrollIntoView({ block: "nearest" });
  }

  set status(status: string) {
    this.#status.textContent = status;
  }

  print(text: string): void {
    this.#output.append(text);
  }

  addProblem({ severity, message, editor, line }: Problem, goTo: () => void): void {
    const item = Object.assign(make("li", message), { className: severity });
    if (editor && line) item.prepend(Object.assign(make("button", `${FILES[editor]}:${String(line)}`), { onclick: goTo }), " ");
    this.#problems.append(item);
  }

  /** Shows rows of RGBA bytes. */
  draw(pixels: Uint8ClampedArray<ArrayBuffer>, width: number): void {
    const image = new ImageData(pixels, width);
    Object.assign(this.#canvas, { width, height: image.height, hidden: false });
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  showFigures({ buildMs, runMs, peakBytes }: Figures): void {
    const figures = { Build: milliseconds(buildMs), Run: milliseconds(runMs), "Peak memory": bytes(peakBytes) };
    this.#figures.replaceChildren(...Object.entries(figures).map(([name, value]) => make("div", make("dt", name), make("dd", value))));
  }
}
