// Run a script on the WebAssembly MicroPython. It has a file system of its own, so the
// current folder is copied in first, and what the script wrote is copied back.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [installed, build, heapBytes, script] = process.argv.slice(2);
const { loadMicroPython } = await import(pathToFileURL(path.join(installed, "micropython.mjs")));
const { FS, runPython } = await loadMicroPython({
  url: path.join(installed, build),
  heapsize: Number(heapBytes),
  stdout: (line) => console.log(line),
});

function copyIn(name) {
  if (fs.statSync(name).isFile()) return FS.writeFile(name, fs.readFileSync(name));
  FS.mkdirTree(name);
  for (const child of fs.readdirSync(name)) copyIn(`${name}/${child}`);
}

function copyOut(name) {
  if (FS.isFile(FS.stat(name).mode)) return fs.writeFileSync(name, FS.readFile(name));
  fs.mkdirSync(name, { recursive: true });
  for (const child of FS.readdir(name)) if (child !== "." && child !== "..") copyOut(`${name}/${child}`);
}

FS.mkdir("/folder");
FS.chdir("/folder");
fs.readdirSync(".").forEach(copyIn);
try {
  runPython(fs.readFileSync(script, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
copyOut(".");
