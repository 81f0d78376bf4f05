import { Editor } from "./editor.js";
import { download, downloadText, messageOf } from "./files.js";
import { completeHostCall, helpEntries } from "./host-calls.js";
import { hostLanguage, KERNEL } from "./languages.js";
import { encodeLink } from "./link.js";
import { copyOnClick, element, make, notice } from "./page.js";
import { Runner } from "./run/runner.js";
import { listSheets, nameInUrl, Sheet } from "./sheets.js";
import { onChangeElsewhere, type Texts } from "./storage.js";
import { WgslPane } from "./wgsl/pane.js";
import { Translator } from "./wgsl/translator.js";

/** How long typing must pause before the source is translated again. */
const PAUSE_MS = 250;

const button = (id: string) => element(id, HTMLButtonElement);
const wgslPane = new WgslPane(onRun);
const kernel: Editor = new Editor(element("kernel", HTMLDivElement), "OpenCL C", KERNEL, {
  onRun,
  onEdit() {
    save();
    clearTimeout(timer);
    timer = setTimeout(() => void showTranslation(), PAUSE_MS);
  },
  onMove(offset) {
    wgslPane.link(kernel.text, offset);
  },
});
const completingHost = hostLanguage((context) => completeHostCall(context, wgslPane.signatures));
const host = new Editor(element("host", HTMLDivElement), "Host JavaScript", completingHost, { onRun, onEdit: save });
const runner = new Runner({ kernel, host }, showEditor);

let sheet: Sheet | undefined;
let timer: number | undefined;
/** Each is absent until it has loaded. */
let translator: Translator | undefined;
let runtime: { script: string; wasm: ArrayBuffer } | undefined;

function texts(): Texts {
  return [kernel.text, host.text];
}

function run(): void {
  if (!runtime || !sheet) return;
  const check = element("check", HTMLInputElement).checked;
  runner.start(runtime.script, { wasm: runtime.wasm, kernel: kernel.text, host: host.text, check });
}

function onRun(): void {
  if (sheet?.isShared) notice("sheet");
  run();
  runner.pane.reveal();
}

function save(): void {
  if (sheet) sheet.texts = texts();
  showButtons();
}

function showButtons(): void {
  button("reset").hidden = !sheet?.canRestore;
  button("undo").hidden = !sheet?.canUndo;
  button("run").disabled = !runtime || !sheet;
  // With no sheet, there is nowhere to keep an edit.
  for (const id of ["kernel", "host", "share"]) element(id, HTMLElement).inert = !sheet;
}

function showEditor(name: string): void {
  for (const other of ["kernel", "host"]) {
    element(other, HTMLDivElement).hidden = other !== name;
    button(`show-${other}`).ariaPressed = String(other === name);
  }
}

async function showTranslation(): Promise<void> {
  if (!translator || !sheet) return;
  const source = kernel.text;
  wgslPane.showPending();
  const translated = await translator.translate(source);
  if (source !== kernel.text) return;
  kernel.mark("build", translated.diagnostics);
  Object.assign(element("log", HTMLPreElement), { textContent: translated.log, className: translated.kernels ? "" : "failed" });
  wgslPane.show(source, translated);
}

/** Brings the editors up to date after a restore, an undo or an edit in another tab. */
function showSaved(): void {
  if (!sheet) return;
  const [kernelText, hostText] = sheet.texts;
  kernel.replace(kernelText);
  host.replace(hostText);
  showButtons();
  void showTranslation();
}

function showSheets(open: string): void {
  const links = listSheets(open).map(([name, title]) => {
    return Object.assign(make("a", title), { href: `#${name}`, ariaCurrent: name === open ? "page" : null });
  });
  const nav = element("sheets", HTMLElement);
  const hadFocus = nav.contains(document.activeElement);
  nav.replaceChildren(...links);
  const current = links.find((link) => link.ariaCurrent);
  if (current) nav.scrollLeft = current.offsetLeft - nav.offsetLeft - nav.clientWidth / 2;
  if (hadFocus) current?.focus();
}

async function openSheet(): Promise<void> {
  const name = nameInUrl();
  runner.clear();
  showSheets(name);
  const opened = await Sheet.open(name).catch(messageOf);
  if (name !== nameInUrl()) return;
  sheet = opened instanceof Sheet ? opened : undefined;
  const warning = "This code came in a link, and has not run. Run starts it with no access to this site or the network.";
  notice("sheet", typeof opened === "string" ? opened : opened.isShared ? warning : undefined);
  const [kernelText, hostText] = sheet?.texts ?? ["", ""];
  kernel.open(kernelText);
  host.open(hostText);
  runner.clear();
  wgslPane.show("", { kernels: [], ms: 0 });
  element("log", HTMLPreElement).replaceChildren();
  showButtons();
  begin();
}

/** Called when a sheet has opened and when the compiler has loaded, in either order. */
function begin(): void {
  void showTranslation();
  if (sheet?.runsWhenOpened) run();
}

async function whyNoGpu(): Promise<string | undefined> {
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<object | null> } };
  if (!gpu) return "this browser has no WebGPU, or the page is not on HTTPS or localhost";
  return (await gpu.requestAdapter().catch(() => null)) ? undefined : "this browser's WebGPU offers no adapter";
}

async function loadCompiler(): Promise<void> {
  const [wasm, script, noGpu] = await Promise.all([download("wgcl_web_bg.wasm"), downloadText("run/worker.js"), whyNoGpu()]);
  translator = new Translator(await WebAssembly.compile(wasm));
  if (noGpu) notice("gpu", `Kernels cannot run here, but you can still edit and translate them: ${noGpu}.`);
  else runtime = { script, wasm };
  showButtons();
  begin();
}

async function share(): Promise<void> {
  const link = element("link", HTMLInputElement);
  link.value = new URL(`#${await encodeLink(texts())}`, location.href).href;
  element("share-dialog", HTMLDialogElement).showModal();
  link.select();
}

for (const name of ["kernel", "host"]) button(`show-${name}`).onclick = showEditor.bind(null, name);
for (const [id, action, other] of [["reset", "restore", "undo"], ["undo", "undo", "reset"]] as const) {
  button(id).onclick = () => {
    sheet?.[action]();
    runner.clear();
    showSaved();
    if (button(id).hidden) button(other).focus();
  };
}
button("run").onclick = onRun;
button("help").onclick = () => {
  element("help-dialog", HTMLDialogElement).showModal();
};
button("share").onclick = () =>
  share().catch((error: unknown) => {
    notice("sheet", messageOf(error));
  });
copyOnClick(button("copy-link"), () => element("link", HTMLInputElement).value);
element("calls", HTMLDListElement).append(...helpEntries());
onChangeElsewhere((name) => {
  if (name === sheet?.name) showSaved();
});
addEventListener("hashchange", () => void openSheet());

notice("page");
showButtons();
void openSheet();
loadCompiler().catch((error: unknown) => {
  notice("compiler", `Nothing can be translated or run: ${messageOf(error)}`);
});
