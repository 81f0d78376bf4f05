import { BuildError, createContext, diagnostics, load, translate } from "wgcl";
import { Editor, LANGUAGES } from "./editors.js";
import { element, milliseconds, ResultPane } from "./page.js";
import { Runner } from "./runner.js";

/** The title of each example, by the name of its two files in examples/. */
const EXAMPLES = {
  mandelbrot: "Mandelbrot",
  nbody: "N-body",
  relaxation: "Relaxation",
  inversion: "Matrix inversion",
  filter: "Image filter",
};

/** How long typing must pause before the source is translated again. */
const PAUSE_MS = 250;

const pane = new ResultPane();
const [runButton, resetButton] = [element("run", HTMLButtonElement), element("reset", HTMLButtonElement)];
let runner: Runner | undefined;
let timer: number | undefined;
let example = "";

const handlers = { onEdit, onRun };
const kernel = new Editor(element("kernel", HTMLDivElement), LANGUAGES.kernel, handlers);
const host = new Editor(element("host", HTMLDivElement), LANGUAGES.host, handlers);
const wgsl = new Editor(element("wgsl", HTMLDivElement), LANGUAGES.wgsl, handlers);

function onRun(): void {
  runner?.start(kernel.text, host.text);
}

/** Edits outlast a change of example and a reload. */
function onEdit(): void {
  sessionStorage.setItem(example, JSON.stringify([kernel.text, host.text]));
  resetButton.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => void showTranslation(), PAUSE_MS);
}

async function showTranslation(): Promise<void> {
  const start = performance.now();
  let log: string;
  let failed = false;
  try {
    const translations = await translate(kernel.text, { name: "kernel.cl" });
    wgsl.text = translations.map((translation) => translation.wgsl).join("\n");
    log = translations[0]?.log ?? "There is no kernel in the source.";
  } catch (error) {
    [log, failed] = [error instanceof BuildError ? error.log : String(error), true];
  }
  kernel.mark(diagnostics(log));
  Object.assign(element("log", HTMLPreElement), { textContent: log, className: failed ? "failed" : "" });
  element("wgsl", HTMLDivElement).classList.toggle("stale", failed);
  element("translated", HTMLSpanElement).textContent = failed
    ? "out of date"
    : `translated in ${milliseconds(performance.now() - start)}`;
}

async function openExample(): Promise<void> {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(EXAMPLES, wanted) ? wanted : "mandelbrot";
  const edited = sessionStorage.getItem(name);
  const fetchText = async (extension: string) => (await fetch(`examples/${name}.${extension}`)).text();
  const texts = edited ? (JSON.parse(edited) as string[]) : await Promise.all(["cl", "js"].map(fetchText));
  if (location.hash.slice(1) !== wanted) return;
  [example, kernel.text = "", host.text = ""] = [name, ...texts];
  resetButton.hidden = !edited;
  for (const button of element("examples", HTMLElement).children) button.ariaPressed = String(button.id === `open-${name}`);
  await showTranslation();
  // An edited kernel may be what made the user reload the page.
  if (edited) pane.clear();
  else onRun();
}

for (const [name, title] of Object.entries(EXAMPLES)) {
  const button = Object.assign(document.createElement("button"), { id: `open-${name}`, textContent: title });
  button.onclick = () => (location.hash = name);
  element("examples", HTMLElement).append(button);
}
for (const tab of ["kernel", "host"]) {
  element(`show-${tab}`, HTMLButtonElement).onclick = () => {
    for (const other of ["kernel", "host"]) {
      element(other, HTMLDivElement).hidden = other !== tab;
      element(`show-${other}`, HTMLButtonElement).ariaPressed = String(other === tab);
    }
  };
}
runButton.onclick = onRun;
resetButton.onclick = () => {
  sessionStorage.removeItem(example);
  void openExample();
};

await load();
try {
  runner = new Runner(await createContext({ onPrint: pane.print.bind(pane) }), pane);
  runButton.disabled = false;
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  const textContent = `Kernels cannot run here, but you can still edit and translate them. The cause: ${reason}`;
  Object.assign(element("notice", HTMLParagraphElement), { textContent, hidden: false });
}
addEventListener("hashchange", () => void openExample());
await openExample();
