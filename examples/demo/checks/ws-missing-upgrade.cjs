const assert = require("node:assert/strict");
const http = require("node:http");
const wss = new (require(process.cwd()).Server)({ noServer: true });
const server = http.createServer();
server.maxHeadersCount = 3; // Node drops later headers, here Upgrade, but still emits 'upgrade'.
server.on("upgrade", (req, socket, head) => {
  if (req.headers.upgrade !== undefined) throw new Error("setup: Upgrade was not dropped");
  assert.doesNotThrow(() => wss.handleUpgrade(req, socket, head, () => assert.fail("accepted")));
});
server.listen(0, "127.0.0.1", () => {
  const headers = { Host: "localhost", "X-One": "1", "X-Two": "2", Connection: "Upgrade", Upgrade: "websocket" };
  http.get({ host: "127.0.0.1", port: server.address().port, headers, agent: false }, (res) => {
    assert.equal(res.statusCode, 400);
    process.exit(0);
  });
});
