
// The worker runs the Go program once, away from the page's thread. The page sends it the program and the files.
onmessage = async ({ data: { program, files } }) => {
  try {
    const packed = Uint8Array.fromBase64?.(program) ?? Uint8Array.from(atob(program), (c) => c.charCodeAt(0));
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    const go = new Go();
    const { instance } = await WebAssembly.instantiate(await new Response(unpacked).arrayBuffer(), go.importObject);
    globalThis.host = {
      files,
      read,
      progress: (task, done, total) => postMessage({ progress: { task, done, total } }),
      finish: (html) => postMessage({ html }),
    };
    go.exit = (status) => status === 0 || postMessage({ failure: "the checker stopped, most likely for lack of memory" });
    await go.run(instance);
  } catch (error) {
    postMessage({ failure: String(error) });
  }
};

// read returns some bytes of a file, or else an error, since Go cannot catch one.
function read(file, offset, length) {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(offset, offset + length)));
  } catch (error) {
    return new Error(error.message);
  }
}
