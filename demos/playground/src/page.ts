/** The element of the page with this id. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** A new element. Strings become text, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (string | Node)[]): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Shows a message above the panes, in place of the last on its topic. With no text, removes that one. */
export function notice(topic: "page" | "compiler" | "gpu" | "busy" | "storage" | "sheet", text?: string): void {
  const list = element("notice", HTMLDivElement);
  list.querySelector(`[data-topic=${topic}]`)?.remove();
  if (text) list.appendChild(make("p", text)).dataset.topic = topic;
}

/** Makes a button copy a text to the clipboard. */
export function copyOnClick(button: HTMLButtonElement, text: () => string): void {
  button.onblur = () => (button.textContent = "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
    } catch {
      button.textContent = "Refused: select the text";
    }
  };
}

export function milliseconds(value: number): string {
  return `${value.toFixed(value < 100 ? 1 : 0)} ms`;
}
