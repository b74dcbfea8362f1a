// Compiled code, worker threads, the thread pool, a child process and a stack overflow.
const { execFileSync } = require("child_process");
const { createHash } = require("crypto");
const { once } = require("events");
const { promisify } = require("util");
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");
const { gzip, gunzipSync } = require("zlib");

async function main() {
  const workers = [1, 2, 3].map((n) => new Worker(__filename, { workerData: n }));
  const texts = await Promise.all(workers.map((worker) => once(worker, "message")));
  const packed = await promisify(gzip)(texts.join());
  console.log(createHash("sha256").update(gunzipSync(packed)).digest("hex"));
  console.log(execFileSync("echo", ["child"]).toString());
  const recurse = () => recurse() + 1;
  try {
    recurse();
  } catch (error) {
    console.log(error.name);
  }
}

if (isMainThread) {
  main();
} else {
  const rows = Array.from({ length: 100000 }, (_, i) => ({ i, sine: Math.sin(i * workerData) }));
  parentPort.postMessage(JSON.stringify(rows));
}
