"use strict";

// A published folder has a few files for each result. Far more means that some other folder was dropped.
const mostFiles = 50000;

const element = (id) => document.getElementById(id);
const workerURL = URL.createObjectURL(new Blob([element("worker").textContent], { type: "text/javascript" }));

// Each check has a worker of its own, so that ending the worker stops the check and frees its memory.
let worker = null;

function stop() {
  worker?.terminate();
  worker = null;
  element("working").hidden = true;
  element("failure").hidden = true;
  element("review").replaceChildren();
}

function fail(reason) {
  stop();
  element("reason").textContent = reason.replace(/\.$/, "");
  element("failure").hidden = false;
}

function showProgress({ task, done, total }) {
  element("task").textContent = task;
  if (total > 0) {
    element("bar").value = done / total;
  } else {
    element("bar").removeAttribute("value");
  }
}

// check takes the files as a promise, since listing a dropped folder takes time.
async function check(listing) {
  stop();
  const own = (worker = new Worker(workerURL));
  const whileCurrent = (handle) => (event) => worker === own && handle(event);
  element("working").hidden = false;
  showProgress({ task: "starting" });
  own.onerror = whileCurrent((event) => fail(event.message ?? "the browser could not start the checker"));
  own.onmessage = whileCurrent(({ data }) => {
    if (data.progress) {
      showProgress(data.progress);
    } else if (data.failure) {
      fail(data.failure);
    } else {
      stop();
      element("review").innerHTML = data.html; // Go's templates have escaped all that came from the files.
      element("review").focus({ preventScroll: true });
    }
  });
  try {
    own.postMessage({ program: element("program").textContent, files: await listing });
  } catch (error) {
    whileCurrent(fail)(error.message);
  }
}

// Browsers have two ways to walk a dropped folder. Firefox and Safari have only entries, which Chromium refuses to a page opened from a file.
async function* underHandle(handle, path) {
  if (handle.kind === "file") {
    yield { path, file: await handle.getFile() };
    return;
  }
  for await (const child of handle.values()) {
    yield* underHandle(child, `${path}/${child.name}`);
  }
}

async function* underEntry(entry) {
  if (entry.isFile) {
    yield { path: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) };
    return;
  }
  const reader = entry.createReader();
  const nextBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const child of batch) {
      yield* underEntry(child);
    }
  }
}

// filesOfItem must be called during the drop's event, after which the item cannot be read.
async function filesOfItem(item) {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) {
    const file = item.getAsFile();
    return [{ path: file.name, file }];
  }
  const handle = await item.getAsFileSystemHandle?.();
  const files = [];
  for await (const file of handle ? underHandle(handle, entry.name) : underEntry(entry)) {
    if (files.push(file) > mostFiles) {
      throw new Error(`the folder has over ${mostFiles} files`);
    }
  }
  return files;
}

for (const input of document.querySelectorAll("input[type=file]")) {
  input.onchange = () => {
    check([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    input.value = ""; // Choosing the same folder again then checks it again.
  };
}
element("stop").onclick = stop;
document.ondragover = (event) => {
  event.preventDefault();
  element("drop").classList.add("over");
};
document.ondragleave = () => element("drop").classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  element("drop").classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  if (items.length > 0) {
    check(Promise.all(items.map(filesOfItem)).then((lists) => lists.flat()));
  }
};
