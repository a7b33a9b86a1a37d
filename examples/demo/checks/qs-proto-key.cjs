const { isDeepStrictEqual } = require("node:util");
const { demand } = require("./finding.cjs");
const qs = require(process.cwd());

const options = { allowPrototypes: true };
const { cart } = qs.parse("cart[__proto__][discount]=100&cart[item]=tea", options);
demand(cart.discount === undefined, `cart inherits discount=${cart.discount} from a __proto__ segment`);
demand(isDeepStrictEqual(cart, { item: "tea" }), `cart should hold its item alone, and is ${JSON.stringify(cart)}`);
demand(qs.parse("toString=x", options).toString === "x", "toString no longer parses under allowPrototypes");
console.log("the __proto__ segment is ignored, and other keys still parse");
