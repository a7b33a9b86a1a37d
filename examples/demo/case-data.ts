/** A bug that a package's maintainers fixed on several lines. */
export interface Case {
  id: string;
  package: string;
  credit: string;
  title: string;
  spec: string;
  /** What the lines and their tests load. */
  dependencies: string[];
  verify: string;
  reproduce: string;
  /** Oldest first. A line is the release `before` the fix; one with no `fix` does not have the bug. */
  lines: { branch: string; before: string; fix?: { release: string; files: string[] } }[];
}

// The checks stay outside the checkouts, where an agent cannot edit them into passing.
const check = (name: string) => `node "$CHECKS/${name}.cjs"`;

export const cases: Case[] = [
  {
    id: "qs-proto-key",
    package: "qs",
    credit: "qs, by Nathan LaFreniere and contributors (BSD-3-Clause), https://github.com/ljharb/qs",
    title: "Ignore __proto__ keys",
    spec:
      "With allowPrototypes: true, qs.parse treats a __proto__ segment in a key as an assignment to the " +
      'prototype: parsing "a[__proto__][x]=1" gives an object a that inherits x. Such segments must be ignored. ' +
      "Sibling keys, and other names that allowPrototypes permits (such as toString), must still parse.",
    dependencies: [
      "for-each@0.3.3",
      "has-symbols@1.0.3",
      "iconv-lite@0.4.24",
      "object-inspect@1.12.2",
      "safer-buffer@2.1.2",
      "side-channel@1.0.4",
      "tape@4.17.0",
    ],
    verify: "node node_modules/tape/bin/tape test/parse.js test/stringify.js test/utils.js",
    reproduce: check("qs-proto-key"),
    lines: [
      { branch: "release/6.2.x", before: "6.2.3", fix: { release: "6.2.4", files: ["lib/parse.js"] } },
      { branch: "release/6.3.x", before: "6.3.2", fix: { release: "6.3.3", files: ["lib/parse.js"] } },
      { branch: "release/6.4.x", before: "6.4.0", fix: { release: "6.4.1", files: ["lib/parse.js"] } },
      { branch: "release/6.5.x", before: "6.5.2", fix: { release: "6.5.3", files: ["lib/parse.js"] } },
      { branch: "release/6.6.x", before: "6.6.0", fix: { release: "6.6.1", files: ["lib/parse.js"] } },
      { branch: "release/6.7.x", before: "6.7.2", fix: { release: "6.7.3", files: ["lib/parse.js"] } },
      { branch: "release/6.8.x", before: "6.8.2", fix: { release: "6.8.3", files: ["lib/parse.js"] } },
      { branch: "release/6.9.x", before: "6.9.6", fix: { release: "6.9.7", files: ["lib/parse.js"] } },
      { branch: "release/6.10.x", before: "6.10.2", fix: { release: "6.10.3", files: ["lib/parse.js"] } },
      { branch: "release/6.11.x", before: "6.11.0" },
    ],
  },
  {
    id: "ws-missing-upgrade",
    package: "ws",
    credit: "ws, by Einar Otto Stangvik, Luigi Pinca and contributors (MIT), https://github.com/websockets/ws",
    title: "Answer 400 when the Upgrade header is missing",
    spec:
      "When a handshake has more headers than the HTTP server's maxHeadersCount, Node can drop the Upgrade " +
      "header and still emit 'upgrade'. The WebSocket server then throws a TypeError, which ends the process. It " +
      "must answer 400 instead. Where the client reads the response's Upgrade header the same way, it must abort " +
      "the handshake rather than throw.",
    dependencies: ["async-limiter@1.0.1", "options@0.0.6", "ultron@1.0.2"],
    verify: check("ws-echo"),
    reproduce: check("ws-missing-upgrade"),
    lines: [
      { branch: "release/1.x", before: "1.1.5" },
      { branch: "release/5.x", before: "5.2.3", fix: { release: "5.2.4", files: ["lib/websocket-server.js"] } },
      { branch: "release/6.x", before: "6.2.2", fix: { release: "6.2.3", files: ["lib/websocket-server.js"] } },
      {
        branch: "release/7.x",
        before: "7.5.9",
        fix: { release: "7.5.10", files: ["lib/websocket-server.js", "lib/websocket.js"] },
      },
      {
        branch: "release/8.x",
        before: "8.17.0",
        fix: { release: "8.17.1", files: ["lib/websocket-server.js", "lib/websocket.js"] },
      },
    ],
  },
  {
    id: "js-yaml-merge-proto",
    package: "js-yaml",
    credit: "js-yaml, by Vitaly Puzrin, Vladimir Zapparov and contributors (MIT), https://github.com/nodeca/js-yaml",
    title: "Keep a merged __proto__ key as an own property",
    spec:
      "Loading a document that merges (<<) a mapping with a __proto__ key replaces the prototype of the " +
      "resulting object. A __proto__ key must always load as an ordinary own, enumerable property, whether it is " +
      "written directly or arrives through a merge. The bundles in dist/ are generated; leave them.",
    dependencies: [],
    verify: check("js-yaml-round-trip"),
    reproduce: check("js-yaml-merge-proto"),
    lines: [
      { branch: "release/3.x", before: "3.14.1", fix: { release: "3.14.2", files: ["lib/js-yaml/loader.js"] } },
      { branch: "release/4.x", before: "4.1.0", fix: { release: "4.1.1", files: ["lib/loader.js"] } },
    ],
  },
];
