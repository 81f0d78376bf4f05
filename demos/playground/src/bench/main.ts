import { element } from "../page.js";
import type { Order, Outcome, Reply, Results } from "./messages.js";

/** The bars run from a microsecond to ten seconds. */
const [SHORTEST, DECADES] = [-6, 7];

const runButton = element("run", HTMLButtonElement);
const scale = element("scale", HTMLSelectElement);
const save = element("save", HTMLAnchorElement);
const notice = element("notice", HTMLParagraphElement);
const status = element("status", HTMLSpanElement);
let worker: Worker | undefined;

function time(seconds: number): string {
  const [factor, unit] = seconds < 999.5e-6 ? [1e6, "µs"] : seconds < 0.9995 ? [1e3, "ms"] : [1, "s"];
  return `${(seconds * factor).toPrecision(3)} ${unit}`;
}

function row(name: string, outcome: Outcome): HTMLTableRowElement {
  const line = document.createElement("tr");
  const add = (...contents: (string | Node)[]) => {
    for (const content of contents) line.insertCell().append(content);
  };
  if ("median_seconds" in outcome) {
    const { median_seconds: median, seconds } = outcome;
    const quartile = (which: number) => seconds[Math.floor((seconds.length * which) / 4)] ?? median;
    const bar = Object.assign(document.createElement("div"), { className: "bar" });
    bar.style.width = `${String(Math.min(100, ((Math.log10(median) - SHORTEST) / DECADES) * 100))}%`;
    add(name, time(median), `± ${(((quartile(3) - quartile(1)) / median) * 50).toFixed(0)}%`, "right", bar);
  } else if ("error" in outcome) {
    add(name, "", "", "failed", outcome.error);
    line.className = "failed";
  } else {
    add(name, "", "", "skipped", outcome.skipped);
  }
  return line;
}

function show(results: Results): void {
  const rows = results.workloads.flatMap(({ name, results }) => results.map((outcome) => row(name, outcome)));
  element("rows", HTMLTableSectionElement).replaceChildren(...rows);
  element("results", HTMLTableElement).hidden = rows.length === 0;
  const names = results.platforms.map(({ name, device }) => `${name}, ${device}`);
  element("device", HTMLSpanElement).textContent = `${names.join()}, at scale ${results.scale}`;
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(new Blob([JSON.stringify(results, null, 2)], { type: "application/json" }));
}

function end(state: string, error?: string): void {
  worker?.terminate();
  worker = undefined;
  runButton.textContent = "Run";
  status.textContent = state;
  Object.assign(notice, { textContent: error ?? "", hidden: error === undefined });
}

function onReply({ data: reply }: MessageEvent<Reply>): void {
  if (reply.state === "failed") {
    end("Failed", reply.error);
    return;
  }
  show(reply.results);
  const { workloads } = reply.results;
  if (reply.state === "running") {
    status.textContent = `${String(workloads.length + 1)} of ${String(reply.total)}: ${reply.next}`;
  } else {
    end(workloads.some(({ results }) => results.some((outcome) => "error" in outcome)) ? "Failed" : "Done");
  }
}

function start(): void {
  notice.hidden = true;
  runButton.textContent = "Stop";
  status.textContent = "Starting";
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.addEventListener("message", onReply);
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    end("Failed", event.message || "The benchmark could not be loaded.");
  });
  const order: Order = { only: new URLSearchParams(location.search).getAll("only"), scale: scale.value || undefined };
  worker.postMessage(order);
}

runButton.addEventListener("click", () => {
  if (worker) end("Stopped");
  else start();
});
