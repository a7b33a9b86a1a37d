// ws publishes no tests, so this stands in for them: an ordinary handshake must still carry a message both ways.
const http = require("node:http");
const { demand } = require("./finding.cjs");
const WebSocket = require(process.cwd());

const server = http.createServer();
new WebSocket.Server({ server }).on("connection", (socket) => socket.on("message", (data) => socket.send(data)));
server.listen(0, "127.0.0.1", () => {
  const client = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  client.on("open", () => client.send("hello"));
  client.on("close", () => demand(false, "the connection closed before the echo"));
  client.on("message", (data) => {
    demand(String(data) === "hello", `the echo of hello was ${data}`);
    console.log("an ordinary client connects, and its message is echoed");
    process.exit(0);
  });
});
