// The promises that a suspended caller waits for.

let woken: Promise<void> | undefined;
let resolveWoken: (() => void) | undefined;
let channel: MessageChannel | undefined;
const turns: (() => void)[] = [];

/** Ends every pause that has no time limit. */
export function wake(): void {
  resolveWoken?.();
  woken = resolveWoken = undefined;
}

/** One turn of the event loop. Timers would be held to 4 ms, and to a second in a hidden tab. */
function turn(): Promise<void> {
  channel ??= new MessageChannel();
  channel.port1.onmessage ??= () => turns.shift()?.();
  channel.port2.postMessage(null);
  return new Promise((resolve) => turns.push(resolve));
}

/** Lasts so long; or for one turn with 0, no time at all below that, and until `wake` with infinity. */
export async function pause(milliseconds: number): Promise<void> {
  if (milliseconds === Infinity) return (woken ??= new Promise((resolve) => (resolveWoken = resolve)));
  if (milliseconds === 0) return turn();
  // A timer may fire early, and takes no more than 2^31 - 1.
  const end = performance.now() + milliseconds;
  for (let left = milliseconds; left > 0; left = end - performance.now()) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.ceil(left), 2 ** 30)));
  }
}
