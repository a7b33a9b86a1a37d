import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { PORTABLE_SOURCE, portable } from "./scripts/portable.ts";

const entries = fileURLToPath(new URL("src/entries", import.meta.url));

export default defineConfig({
  plugins: [{ name: "portable", load: (id) => (PORTABLE_SOURCE.test(id) ? portable(id) : null) }],
  resolve: {
    alias: [
      { find: /^everyline$/, replacement: `${entries}/index.ts` },
      { find: /^everyline\/(\w+)$/, replacement: `${entries}/$1.ts` },
    ],
  },
  test: {
    // Tests mostly wait for git, so even a small machine has room for three files at once.
    maxWorkers: 3,
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts", "examples/*.test.ts"],
          exclude: ["test/slow/**"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        extends: true,
        test: { name: "slow", include: ["test/slow/**/*.test.ts"], testTimeout: 600_000, hookTimeout: 900_000 },
      },
    ],
  },
});
