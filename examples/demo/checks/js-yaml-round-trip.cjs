// js-yaml publishes no tests, so this stands in for them: ordinary merges and a round trip must still work.
const { isDeepStrictEqual } = require("node:util");
const { demand } = require("./finding.cjs");
const yaml = require(process.cwd());

const doc = yaml.load("base: &b {size: 3, tags: [a, b]}\nuser:\n  <<: *b\n  size: 4\n");
demand(isDeepStrictEqual(doc.user, { size: 4, tags: ["a", "b"] }), `a merge gave ${JSON.stringify(doc.user)}`);
demand(isDeepStrictEqual(yaml.load(yaml.dump(doc)), doc), "a dumped document loads as another");
console.log("a document merges, and survives a round trip");
