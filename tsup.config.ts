import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { defineConfig } from "tsup";

const entries = Object.fromEntries(
  readdirSync("src/entries").map((file) => [file.replace(/\.ts$/, ""), `src/entries/${file}`]),
);

// Not exported. They put the planner and the run in files of their own, which a bundler can then leave out whole.
const parts = Object.fromEntries(["task", "plan", "run"].map((name) => [`parts/${name}`, `src/${name}/index.ts`]));

const secretlintStubs = "./scripts/secretlint-stubs.mjs";

/** One file with its dependencies inside, and their licences at the top. */
async function bundle(path: string, options: BuildOptions): Promise<string> {
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [path],
    bundle: true,
    write: false,
    metafile: true,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).map((file) => file.match(/.*node_modules\/(@.+?\/)?[^/]+/)?.[0]),
  );
  const licences = [...packages].flatMap((dir) => {
    const file = dir && readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
    return file ? `${dir.split("node_modules/").at(-1)}\n\n${readFileSync(`${dir}/${file}`, "utf8")}` : [];
  });
  return `/*! Bundled here:\n\n${licences.join("\n").replaceAll("*/", "")}*/\n${outputFiles[0]?.text}`;
}

/** secretlint imports from Node, which breaks a browser bundle even behind `import()`. It ships as a portable chunk. */
const portableSecretlint: Plugin = {
  name: "portable-secretlint",
  setup: (bundler) =>
    bundler.onLoad({ filter: /secrets[\\/]secretlint\.ts$/ }, async ({ path }) => ({
      contents: await bundle(path, {
        format: "esm",
        platform: "browser",
        alias: {
          "node:path": "pathe",
          "node:fs": secretlintStubs,
          "@secretlint/profiler": secretlintStubs,
          debug: secretlintStubs,
        },
      }),
    })),
};

export default defineConfig(({ outDir = "dist" }) => ({
  entry: { ...entries, ...parts, cli: "src/cli/main.ts" },
  dts: { entry: entries },
  format: "esm",
  target: "es2023",
  clean: true,
  removeNodeProtocol: false,
  esbuildPlugins: [portableSecretlint],
  // The script that src/cli/board/start.ts runs.
  async onSuccess() {
    const script = await bundle("src/cli/board/main.ts", {
      format: "cjs",
      platform: "node",
      target: "es2023",
      minify: true,
      external: ["./work.ts"],
      plugins: [portableSecretlint],
    });
    writeFileSync(`${outDir}/quick-verbs.cjs`, script);
  },
}));
