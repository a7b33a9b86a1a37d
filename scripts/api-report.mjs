// Holds each entry point's public types against its report in docs/api. With --update, it rewrites the reports.
import { mkdirSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const names = readdirSync("src/entries").map((file) => file.replace(/\.ts$/, ""));
const types = (name) => resolve(`dist/${name}.d.ts`);
const shared = ExtractorConfig.loadFile("api-extractor.json");
const compilerOptions = { module: "nodenext", target: "es2023", strict: true, skipLibCheck: true, types: ["node"] };

const configs = names.map((name) =>
  ExtractorConfig.prepare({
    configObjectFullPath: resolve("api-extractor.json"),
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      ...shared,
      mainEntryPointFilePath: types(name),
      compiler: { overrideTsconfig: { compilerOptions, files: [types(name)] } },
      apiReport: { ...shared.apiReport, reportFileName: name },
    },
  }),
);
const compilerState = CompilerState.create(configs[0], { additionalEntryPoints: names.map(types) });
const localBuild = process.argv.includes("--update");

mkdirSync("docs/api", { recursive: true });
const changed = names.filter((_, i) => !Extractor.invoke(configs[i], { localBuild, compilerState }).succeeded);
if (changed.length && !localBuild) {
  console.error(`The public types of ${changed.join(", ")} differ from docs/api. If that is meant, run: npm run fix`);
  process.exit(1);
}
