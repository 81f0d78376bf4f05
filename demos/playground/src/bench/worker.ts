// Making inputs and checking results take seconds, so they happen off the page's thread.

import instantiate, { run } from "../../built/bench.js";
import type { Order, Reply, Results } from "./messages.js";

function reply(message: Reply): void {
  postMessage(message);
}

function fail(error: unknown): void {
  reply({ state: "failed", error: error instanceof Error ? error.message : String(error) });
}

async function measure({ only, scale }: Order): Promise<void> {
  await instantiate();
  const progress = (json: string, next: string, total: number) => {
    reply({ state: "running", results: JSON.parse(json) as Results, next, total });
  };
  reply({ state: "done", results: JSON.parse(await run(only, scale, progress)) as Results });
}

// A panic leaves the run's promise pending.
addEventListener("unhandledrejection", (event) => {
  fail(event.reason);
});
addEventListener("message", (event: MessageEvent<Order>) => {
  measure(event.data).catch(fail);
});
