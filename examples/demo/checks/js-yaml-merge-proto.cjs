const { demand } = require("./finding.cjs");
const yaml = require(process.cwd());

const doc = yaml.load("base: &b\n  size: 3\n  __proto__: {admin: true}\nuser:\n  <<: *b\n");
for (const name of ["user", "base"]) {
  demand(doc[name].admin === undefined, `${name} inherits admin from a __proto__ key`);
  demand(Object.keys(doc[name]).join() === "size,__proto__", `${name} should own the keys size and __proto__`);
}
console.log("__proto__ loads as an own key, directly and through a merge");
