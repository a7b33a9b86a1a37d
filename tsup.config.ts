import { readdirSync } from "node:fs";
import { defineConfig } from "tsup";

const entries = Object.fromEntries(
  readdirSync("src/entries").map((file) => [file.replace(/\.ts$/, ""), `src/entries/${file}`]),
);

export default defineConfig({
  entry: { ...entries, cli: "src/cli/main.ts" },
  dts: { entry: entries },
  format: "esm",
  target: "es2023",
  clean: true,
  removeNodeProtocol: false,
});
