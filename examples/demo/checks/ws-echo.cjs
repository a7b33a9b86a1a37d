// ws publishes no tests, so this stands in for them: an ordinary handshake must still carry a message both ways.
const assert = require("node:assert/strict");
const http = require("node:http");
const WebSocket = require(process.cwd());

const server = http.createServer();
new WebSocket.Server({ server }).on("connection", (socket) => socket.on("message", (data) => socket.send(data)));
server.listen(0, "127.0.0.1", () => {
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  client.on("open", () => client.send("hello"));
  client.on("close", () => assert.fail("closed before the echo"));
  client.on("message", (data) => {
    assert.equal(String(data), "hello");
    console.log("echoed a message");
    process.exit(0);
  });
});
