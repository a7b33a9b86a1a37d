const assert = require("node:assert/strict");
const qs = require(process.cwd());
const { cart } = qs.parse("cart[__proto__][discount]=100&cart[item]=tea", { allowPrototypes: true });
assert.equal(cart.discount, undefined, "a __proto__ segment supplied inherited properties");
assert.deepEqual(cart, { item: "tea" });
assert.equal(qs.parse("toString=x", { allowPrototypes: true }).toString, "x");
