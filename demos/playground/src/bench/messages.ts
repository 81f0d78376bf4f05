/** What the page asks of its worker. An empty list means every workload. */
export interface Order {
  only: string[];
  scale: string | undefined;
}

/** The JSON of `wgcl bench`, as far as the page reads it. */
export interface Results {
  scale: string;
  platforms: { name: string; device: string; driver: string }[];
  workloads: { name: string; results: Outcome[] }[];
}

export type Outcome = { median_seconds: number; seconds: number[] } | { error: string } | { skipped: string };

export type Reply =
  | { state: "running"; results: Results; next: string; total: number }
  | { state: "done"; results: Results }
  | { state: "failed"; error: string };
