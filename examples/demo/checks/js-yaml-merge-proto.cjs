const assert = require("node:assert/strict");
const yaml = require(process.cwd());
const doc = yaml.load("base: &b\n  size: 3\n  __proto__: {admin: true}\nuser:\n  <<: *b\n");
for (const name of ["user", "base"]) {
  assert.equal(doc[name].admin, undefined, `${name} inherits from a __proto__ key`);
  assert.deepEqual(Object.keys(doc[name]), ["size", "__proto__"]);
}
