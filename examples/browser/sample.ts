const sum = (bound: string) => `export function sum(items) {
  let total = 0;
  for (let i = 0; i ${bound} items.length; i++) total += items[i];
  return total;
}
`;
const common = { "README.md": "# widgets\n", "bin/widgets": { mode: "100755", content: "#!/usr/bin/env node\n" } };

/** A repository's files by branch. The bug arrived in 1.9, and its file moved in 2.0. */
export const sample = {
  main: { ...common, "src/math/sum.js": sum("<") },
  "release/1.8": { ...common, "lib/sum.js": sum("<") },
  "release/1.9": { ...common, "lib/sum.js": sum("<=") },
  "release/1.10": { ...common, "lib/sum.js": sum("<="), "lib/mean.js": "export {};\n" },
  "release/2.0": { ...common, "src/math/sum.js": sum("<=") },
  "feature/dark-mode": common,
};
