import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import { defineConfig } from "tsup";

const entries = Object.fromEntries(
  readdirSync("src/entries").map((file) => [file.replace(/\.ts$/, ""), `src/entries/${file}`]),
);

// Not exported. They put the planner and the run in files of their own, which a bundler can then leave out whole.
const parts = Object.fromEntries(["task", "plan", "run"].map((name) => [`parts/${name}`, `src/${name}/index.ts`]));

/** secretlint imports from Node, which breaks a browser bundle even behind `import()`. It ships as a portable chunk. */
async function portableSecretlint(path: string) {
  const { outputFiles, metafile } = await build({
    entryPoints: [path],
    bundle: true,
    format: "esm",
    platform: "browser",
    write: false,
    metafile: true,
    alias: {
      "node:path": "pathe",
      "node:fs": "./scripts/secretlint-stubs.mjs",
      "@secretlint/profiler": "./scripts/secretlint-stubs.mjs",
      debug: "./scripts/secretlint-stubs.mjs",
    },
  });
  const packages = new Set(
    Object.keys(metafile.inputs).map((file) => file.match(/.*node_modules\/(@.+?\/)?[^/]+/)?.[0]),
  );
  const licences = [...packages].flatMap((dir) => {
    const file = dir && readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
    return file ? `${dir.split("node_modules/").at(-1)}\n\n${readFileSync(`${dir}/${file}`, "utf8")}` : [];
  });
  return { contents: `/*! Bundled here:\n\n${licences.join("\n").replaceAll("*/", "")}*/\n${outputFiles[0]?.text}` };
}

export default defineConfig({
  entry: { ...entries, ...parts, cli: "src/cli/main.ts" },
  dts: { entry: entries },
  format: "esm",
  target: "es2023",
  clean: true,
  removeNodeProtocol: false,
  esbuildPlugins: [
    {
      name: "portable-secretlint",
      setup: (bundler) =>
        bundler.onLoad({ filter: /gates[\\/]secretlint\.ts$/ }, ({ path }) => portableSecretlint(path)),
    },
  ],
});
