// js-yaml publishes no tests, so this stands in for them: ordinary merges and a round trip must still work.
const assert = require("node:assert/strict");
const yaml = require(process.cwd());

const doc = yaml.load("base: &b {size: 3, tags: [a, b]}\nuser:\n  <<: *b\n  size: 4\n");
assert.deepEqual(doc.user, { size: 4, tags: ["a", "b"] });
assert.deepEqual(yaml.load(yaml.dump(doc)), doc);
console.log("merged and round-tripped a document");
