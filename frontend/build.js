// Builds public/generated. With --check it writes nothing, and fails if that folder differs.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const FOLDER = "../public/generated";
const BANNER = "/* Generated from frontend/ by `make frontend`. Do not edit. Licences: NOTICES.txt */";
const common = { bundle: true, minify: true, write: false, metafile: true, target: "es2022", legalComments: "none" };
const marked = { ...common, outdir: FOLDER, banner: { js: BANNER, css: BANNER } };

const guest = await build({ ...common, entryPoints: ["src/view/guest.ts"] });
const builds = [
  await build({ ...marked, entryPoints: { proxy: "src/view/proxy.ts" } }),
  await build({
    ...marked,
    entryPoints: { surface: "src/surface/surface.tsx", view: "src/view/view.tsx", generated: "src/generated.css" },
    format: "esm",
    define: { GUEST_SCRIPT: JSON.stringify(guest.outputFiles[0].text) },
  }),
];

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} ships no licence text`);
  const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

const outputs = builds.flatMap(({ metafile }) => Object.values(metafile.outputs));
const used = outputs.flatMap(({ inputs }) => Object.keys(inputs).filter((path) => inputs[path].bytesInOutput));
const packages = new Set(used.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const wanted = new Map(
  builds.flatMap(({ outputFiles }) => outputFiles.map((file) => [basename(file.path), file.text])),
);
wanted.set(
  "NOTICES.txt",
  `${[...packages]
    .sort()
    .map(notice)
    .join(`\n\n${"=".repeat(80)}\n\n`)}\n`,
);

if (process.argv.includes("--check")) {
  const found = new Map(readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), "utf8")]));
  const stale = [...new Set([...found.keys(), ...wanted.keys()])].filter(
    (name) => found.get(name) !== wanted.get(name),
  );
  if (stale.length > 0) {
    console.error(`public/generated does not match its source: ${stale.join(", ")}. Run: make frontend`);
    process.exit(1);
  }
} else {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER);
  for (const [name, text] of wanted) writeFileSync(join(FOLDER, name), text);
}
