import { fileURLToPath } from "node:url";
import { context } from "esbuild";

/** Bundles the page from the built package, as an application would, and serves it on loopback. */
export async function servePage() {
  const folder = fileURLToPath(new URL(".", import.meta.url));
  const bundler = await context({
    absWorkingDir: folder,
    entryPoints: ["main.ts"],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "bundle",
    write: false,
    logLevel: "error",
    // This repository's tsconfig.json would lead `everyline` to its source.
    tsconfigRaw: {},
  });
  await bundler.rebuild();
  const { port } = await bundler.serve({ host: "127.0.0.1", port: 0, servedir: folder });
  return { url: `http://127.0.0.1:${port}/`, stop: () => bundler.dispose() };
}
