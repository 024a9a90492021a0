// Workers' messages and the thread pool's results, in the order in which they reach the main loop.
const crypto = require("crypto");
const fs = require("fs/promises");
const { promisify } = require("util");
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");

async function work() {
  for (let round = 0; round < 5; round++) {
    parentPort.postMessage(`round ${round} drew ${Atomics.add(workerData, 0, 1)}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

function startWorker(number, counter) {
  const worker = new Worker(__filename, { workerData: counter });
  worker.on("message", (text) => console.log(`worker ${number}: ${text}`));
  return new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject));
}

async function usePool(number) {
  const key = await promisify(crypto.pbkdf2)("word", "salt", 500 * (1 + (number % 3)), 8, "sha256");
  console.log(`task ${number} has its key`);
  await fs.writeFile(`key${number}`, key);
  console.log(`task ${number} read ${(await fs.readFile(`key${number}`)).toString("hex")}`);
}

async function main() {
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const workers = [0, 1, 2].map((number) => startWorker(number, counter));
  await Promise.all([...workers, ...[0, 1, 2, 3, 4, 5, 6, 7].map(usePool)]);
  console.log("done");
}

isMainThread ? main() : work();
