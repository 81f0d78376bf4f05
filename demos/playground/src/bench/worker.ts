// Making inputs and checking results take seconds, so they happen off the page's thread.

import instantiate, { run } from "../../built/bench.js";
import type { Order, Reply, Results } from "./messages.js";

type AdapterInfo = Record<"description" | "vendor" | "architecture", string>;

function reply(message: Reply): void {
  postMessage(message);
}

function fail(error: unknown): void {
  reply({ state: "failed", error: error instanceof Error ? error.message : String(error) });
}

/** Browsers give an adapter no name, but some say what kind it is. */
async function adapterName(): Promise<string> {
  const { gpu } = navigator as { gpu?: { requestAdapter(options: object): Promise<{ info?: AdapterInfo } | null> } };
  const info = (await gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  return info?.description || [info?.vendor, info?.architecture].join(" ").trim();
}

async function measure({ only, scale }: Order): Promise<void> {
  const [device] = await Promise.all([adapterName(), instantiate()]);
  const parse = (json: string) => {
    const results = JSON.parse(json) as Results;
    for (const platform of results.platforms) {
      Object.assign(platform, { device: device || platform.device, driver: navigator.userAgent });
    }
    return results;
  };
  const progress = (json: string, next: string, total: number) => {
    reply({ state: "running", results: parse(json), next, total });
  };
  reply({ state: "done", results: parse(await run(only, scale, progress)) });
}

// A panic leaves the run's promise pending.
addEventListener("unhandledrejection", (event) => {
  fail(event.reason);
});
addEventListener("message", (event: MessageEvent<Order>) => {
  measure(event.data).catch(fail);
});
