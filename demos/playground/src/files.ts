/** The bytes of one of the site's files. */
export async function download(path: string): Promise<ArrayBuffer> {
  try {
    const response = await fetch(path);
    if (!response.ok) throw new Error(`status ${String(response.status)}`);
    return await response.arrayBuffer();
  } catch (error) {
    throw new Error(`${path} did not load (${messageOf(error)}). Check the connection, and reload.`);
  }
}

export async function downloadText(path: string): Promise<string> {
  return new TextDecoder().decode(await download(path));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
