// Builds the report's viewer and docs/playground.html. With `--keep-engine`, the last build of the engine is used again.
// With `--engine-only`, the engine is built and no page is written.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { gzipSync } from "fflate";

const root = resolve(import.meta.dirname, "..");
const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "wasm32-unknown-unknown/web/straggler_web");
const read = (path) => readFileSync(join(root, path), "utf8");
const filesIn = (folder, ending) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
    .sort();

/** The licences of the packages in a bundle ask that their notices go with it. */
function notices(inputs) {
  const folders = Object.keys(inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const packagesByText = new Map();
  for (const folder of [...new Set(folders)].sort()) {
    const file = readdirSync(join(root, "web", folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = read(`web/${folder}/${file}`).replace(/\s+/g, " ").trim();
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), folder.replace("node_modules/", "")]);
  }
  return [...packagesByText].map(([text, names]) => `/*! ${names.join(", ")}: ${text} */\n`).join("");
}

async function bundle(entry, define = {}) {
  const options = { bundle: true, minify: true, write: false, metafile: true, target: "es2022", legalComments: "none" };
  const result = await build({ ...options, absWorkingDir: import.meta.dirname, entryPoints: [entry], define });
  return notices(result.metafile.inputs) + result.outputFiles[0].text;
}

function engine() {
  // Messages of panics hold the paths of source files, which must not be those of this machine.
  const registry = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "src");
  const command = [
    "build",
    "--locked",
    "-p",
    "straggler-web",
    "--profile",
    "web",
    "--target",
    "wasm32-unknown-unknown",
  ];
  if (!process.argv.includes("--keep-engine")) {
    execFileSync("cargo", ["fetch", "--locked", "--target", "wasm32-unknown-unknown"], { cwd: root, stdio: "inherit" });
    const flags = readdirSync(registry).map((index) => `--remap-path-prefix=${join(registry, index)}=crates`);
    const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
    execFileSync("cargo", command, { cwd: root, env, stdio: "inherit" });
  }
  const bytes = readFileSync(`${built}.wasm`);
  return Buffer.from(gzipSync(bytes, { level: 9, mtime: 0 })).toString("base64");
}

/**
 * Another compiler gives other bytes. So whether the engine in the page is current is told by what it was built from:
 * the files that Cargo says it read, without their comments and their tests.
 */
function engineSources() {
  const [, ...paths] = readFileSync(`${built}.d`, "utf8")
    .trim()
    .split(/(?<!\\) /);
  const names = paths.map((path) => relative(root, path.replaceAll("\\ ", " ")).replaceAll("\\", "/"));
  const hash = createHash("sha256").update(read("Cargo.lock"));
  for (const name of names.sort())
    hash.update(read(name).replace(/^ *\/\/.*\n|^#\[cfg\(test\)\]\nmod tests \{[\s\S]*/gm, ""));
  return hash.digest("hex");
}

if (process.argv.includes("--engine-only")) {
  engine();
  process.exit();
}

writeFileSync(join(root, "src/report/html/viewer.js"), await bundle("src/report/main.tsx"));
writeFileSync(join(root, "src/report/html/viewer.css"), await bundle("src/viewer/viewer.css"));

// The benchmark is too much for a browser.
const scenarios = filesIn("scenarios", ".toml")
  .filter((path) => !path.startsWith("scenarios/benchmark/"))
  .map((path) => [path.slice("scenarios/".length, -".toml".length), read(path)]);
const parts = {
  style: await bundle("src/playground/playground.css"),
  script: await bundle("src/playground/main.tsx", {
    SHIPPED: JSON.stringify(Object.fromEntries(scenarios)),
    WORKER: JSON.stringify(await bundle("src/playground/worker.ts")),
  }),
  engine: engine(),
  sources: engineSources(),
};
const page = read("web/src/playground/page.html").replace(/\{(\w+)\}/g, (_, name) => parts[name]);
writeFileSync(join(root, "docs/playground.html"), page);
