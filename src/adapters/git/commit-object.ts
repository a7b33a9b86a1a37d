import type { Commit, GitStore } from "../../ports/git-engine.ts";
import { gitFailed } from "./failures.ts";

export const isObjectId = (text: string) => /^[0-9a-f]{40}$/.test(text);

/** Object ids reach command lines and object headers, where any other text could mean something else. */
export function checkId(id: string): string {
  if (isObjectId(id)) return id;
  throw gitFailed(`${JSON.stringify(id)} is not a full object id.`);
}

/** A commit object's content, in UTC. */
export function formatCommit(commit: Parameters<GitStore["writeCommit"]>[0], now: Date): Uint8Array {
  // Git drops these too: they would end the field, or start a header.
  const field = (text: string) => text.replace(/[<>\n\0]/g, "").trim();
  const person = `${field(commit.author.name)} <${field(commit.author.email)}> ${Math.floor(now.getTime() / 1000)} +0000`;
  const headers = [
    `tree ${checkId(commit.tree)}`,
    ...commit.parents.map((parent) => `parent ${checkId(parent)}`),
    `author ${person}`,
    `committer ${person}`,
  ];
  return new TextEncoder().encode(`${headers.join("\n")}\n\n${commit.message}`);
}

export function parseCommit(id: string, content: Uint8Array): Commit {
  const text = new TextDecoder().decode(content);
  const end = text.indexOf("\n\n");
  const headers = (end < 0 ? text : text.slice(0, end)).split("\n");
  const values = (name: string) => headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(-40));
  return { id, tree: values("tree")[0] ?? "", parents: values("parent"), message: end < 0 ? "" : text.slice(end + 2) };
}
