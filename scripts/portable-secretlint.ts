// secretlint imports from Node, which breaks a browser bundle even behind `import()`. So the one source file that uses
// it is replaced by a bundle with no such imports. The build and the unit tests both take that bundle from here.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

export const SECRETLINT_SOURCE = /secrets[\\/]secretlint\.ts$/;

const stubs = "./scripts/secretlint-stubs.mjs";

/** The file with its dependencies inside, and their licences at the top. */
export async function portableSecretlint(path: string): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [path],
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    platform: "browser",
    alias: { "node:path": "pathe", "node:fs": stubs, "@secretlint/profiler": stubs, debug: stubs },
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
