const http = require("node:http");
const { demand } = require("./finding.cjs");
const wss = new (require(process.cwd()).Server)({ noServer: true });

const server = http.createServer();
server.maxHeadersCount = 3; // Node drops later headers, here Upgrade, but still emits 'upgrade'.
server.on("upgrade", (request, socket, head) => {
  demand(request.headers.upgrade === undefined, "this version of Node did not drop the Upgrade header");
  try {
    wss.handleUpgrade(request, socket, head, () => demand(false, "the handshake was accepted"));
  } catch (error) {
    demand(false, `a handshake with no Upgrade header throws: ${error.message}`);
  }
});
server.listen(0, "127.0.0.1", () => {
  const headers = { Host: "localhost", "X-One": "1", "X-Two": "2", Connection: "Upgrade", Upgrade: "websocket" };
  http.get({ host: "127.0.0.1", port: server.address().port, headers, agent: false }, ({ statusCode }) => {
    demand(statusCode === 400, `a handshake with no Upgrade header gets ${statusCode}, not 400`);
    console.log("a handshake with no Upgrade header gets 400");
    process.exit(0);
  });
});
