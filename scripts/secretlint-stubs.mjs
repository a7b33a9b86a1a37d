// What the bundled secretlint gets in place of three imports.

// Its profiler watches the whole process's performance marks, keeps each for ever and searches them all on every scan.
export const secretLintProfiler = { mark() {} };

// `debug` would print what is being scanned. `node:fs` serves one rule for .p12 files on disk, which is never reached.
export default function debug() {
  return () => {};
}
