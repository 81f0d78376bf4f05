const REMOVERS = {
  webgpu: () => delete Object.getPrototypeOf(navigator).gpu,
  jspi: () => delete WebAssembly.Suspending && delete WebAssembly.promising,
};

/** Runs a program to its end, and gives its status and output. `files` maps its paths to addresses. */
export async function run({ program, args = [], variables = {}, files = {}, without }) {
  const output = { stdout: "", stderr: "" };
  REMOVERS[without]?.();
  const download = async ([path, url]) => [path, await (await fetch(url)).bytes()];
  const contents = await Promise.all(Object.entries(files).map(download));
  const { default: start } = await import(program);
  const status = await new Promise((resolve) => {
    const fail = (cause) => resolve(`${cause}\n${(cause?.stack ?? new Error().stack)}`);
    addEventListener("error", ({ error }) => fail(error));
    addEventListener("unhandledrejection", ({ reason }) => fail(reason));
    const prepare = ({ FS, ENV }) => {
      Object.assign(ENV, variables);
      for (const [path, bytes] of contents) {
        FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        FS.writeFile(path, bytes);
      }
    };
    start({
      arguments: args,
      preRun: [prepare],
      print: (line) => (output.stdout += `${line}\n`),
      printErr: (line) => (output.stderr += `${line}\n`),
      onExit: resolve,
      onAbort: fail,
    }).catch(fail);
  });
  return { status, ...output };
}
