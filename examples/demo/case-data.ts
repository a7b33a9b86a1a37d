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
  lines: { branch: string; before: string; fix?: { release: string; files: string[]; summary: string } }[];
}

// The checks stay outside the checkouts, so that no change can include an edit to them.
const check = (name: string) => `node "$CHECKS/${name}.cjs"`;

function fixed(branch: string, [before, release]: [string, string], files: string[], summary: string) {
  return { branch, before, fix: { release, files, summary } };
}

const qsLoop = "The loop in parseObject skips a __proto__ segment instead of assigning it.";
const qsArrays = "The release also honours parseArrays: false for empty brackets.";
const qsRecursive = `This line's parseObject is recursive. It now skips a __proto__ segment. ${qsArrays}`;
const wsServer = "handleUpgrade answers 400 where the Upgrade header is missing.";
const wsBoth = `${wsServer} This line's client reads the header too, and now aborts the handshake.`;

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
      fixed("release/6.2.x", ["6.2.3", "6.2.4"], ["lib/parse.js"], qsRecursive),
      fixed("release/6.3.x", ["6.3.2", "6.3.3"], ["lib/parse.js"], qsRecursive),
      fixed("release/6.4.x", ["6.4.0", "6.4.1"], ["lib/parse.js"], qsRecursive),
      fixed("release/6.5.x", ["6.5.2", "6.5.3"], ["lib/parse.js"], `${qsLoop} ${qsArrays}`),
      fixed(
        "release/6.6.x",
        ["6.6.0", "6.6.1"],
        ["lib/parse.js"],
        `${qsLoop} The release also gathers option defaults in normalizeParseOptions.`,
      ),
      fixed("release/6.7.x", ["6.7.2", "6.7.3"], ["lib/parse.js"], qsLoop),
      fixed("release/6.8.x", ["6.8.2", "6.8.3"], ["lib/parse.js"], qsLoop),
      fixed("release/6.9.x", ["6.9.6", "6.9.7"], ["lib/parse.js"], qsLoop),
      fixed("release/6.10.x", ["6.10.2", "6.10.3"], ["lib/parse.js"], qsLoop),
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
      fixed("release/5.x", ["5.2.3", "5.2.4"], ["lib/websocket-server.js"], wsServer),
      fixed("release/6.x", ["6.2.2", "6.2.3"], ["lib/websocket-server.js"], wsServer),
      fixed("release/7.x", ["7.5.9", "7.5.10"], ["lib/websocket-server.js", "lib/websocket.js"], wsBoth),
      fixed("release/8.x", ["8.17.0", "8.17.1"], ["lib/websocket-server.js", "lib/websocket.js"], wsBoth),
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
      fixed(
        "release/3.x",
        ["3.14.1", "3.14.2"],
        ["lib/js-yaml/loader.js"],
        "A new setProperty defines __proto__ as an own key. This line guarded neither direct keys nor merges.",
      ),
      fixed(
        "release/4.x",
        ["4.1.0", "4.1.1"],
        ["lib/loader.js"],
        "This line already guarded direct keys. That guard moves into setProperty, which merges now use too.",
      ),
    ],
  },
];
