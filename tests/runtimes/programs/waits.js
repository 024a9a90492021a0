// Usage: waits.js UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each.
const { execFile } = require("child_process");
const { promisify } = require("util");

const unit = Number(process.argv[2]);
const waits = {
  timeout: () => new Promise((done) => setTimeout(done, unit)),
  atomics: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, unit),
  child: () => promisify(execFile)("sleep", [String(unit / 1000)], { timeout: 1000 * unit }),
};

(async () => {
  for (const [name, wait] of Object.entries(waits)) {
    const start = process.hrtime.bigint();
    await wait();
    console.log(`${name} ${process.hrtime.bigint() - start}`);
  }
})();
