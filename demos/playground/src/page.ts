import type { Accounts } from "wgcl";

/** The most characters of output that the page keeps. */
const OUTPUT_LENGTH = 100_000;

/** The element of index.html with this id. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function milliseconds(value: number): string {
  return `${value.toFixed(value < 100 ? 1 : 0)} ms`;
}

function bytes(count: number): string {
  return count < 2 ** 20 ? `${(count / 1024).toFixed(0)} KiB` : `${(count / 2 ** 20).toFixed(1)} MiB`;
}

/** The pane with the picture, the output and the figures. */
export class ResultPane {
  readonly #canvas = element("picture", HTMLCanvasElement);
  readonly #output = element("output", HTMLPreElement);
  readonly #status = element("status", HTMLSpanElement);
  readonly #figures = element("figures", HTMLDListElement);

  clear(): void {
    this.#canvas.hidden = true;
    for (const part of [this.#output, this.#figures, this.#status]) part.replaceChildren();
  }

  set status(status: "Running" | "Done" | "Failed") {
    this.#status.textContent = status;
    this.#output.classList.toggle("failed", status === "Failed");
  }

  print(text: string): void {
    this.#output.textContent = (this.#output.textContent + text).slice(-OUTPUT_LENGTH);
  }

  /** Shows rows of RGBA bytes. */
  draw(pixels: ArrayBufferView, width: number): void {
    const data = new Uint8ClampedArray(new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength));
    const image = new ImageData(data, width);
    Object.assign(this.#canvas, { width, height: image.height, hidden: false });
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  showFigures(build: number, run: number, { live, pooled, peak, hits, misses, spills }: Accounts): void {
    const figures = {
      Build: milliseconds(build),
      Run: milliseconds(run),
      "Pool, live": bytes(live),
      "Pool, idle": bytes(pooled),
      "Pool, peak": bytes(peak),
      Hits: String(hits),
      Misses: String(misses),
      Spills: String(spills),
    };
    const make = (tag: string, textContent = "") => Object.assign(document.createElement(tag), { textContent });
    this.#figures.replaceChildren();
    for (const [name, value] of Object.entries(figures)) {
      this.#figures.appendChild(make("div")).append(make("dt", name), make("dd", value));
    }
  }
}
