// A night's work on a real git repository. Only the agents are scripted: every check, push and merge really happens.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderMorningReport, runCrew } from "everyline/crew";
import { fileBoard, localHost, nativeGit } from "everyline/node";
import { scriptedAgent } from "everyline/testing";
import { shellForScript } from "../shell-for-script.ts";
import { backlog, cardFor, filesFor } from "./backlog.ts";
import { createRepository, evening, write } from "./evening.ts";

const dir = mkdtempSync(join(tmpdir(), "everyline-crew-"));
const repository = createRepository(dir);
const repositories = [{ id: "acme/tools", defaultBranch: "main", checks: { verify: "node check.mjs" } }];
const board = fileBoard({ dir: join(dir, "board") });
await evening(board, repositories, repository);

const agent = scriptedAgent({
  implement({ prompt, checkouts }) {
    const job = backlog.find((job) => prompt.includes(cardFor(job).spec));
    write(checkouts[0].path, filesFor(job));
    return job.note ? `${JSON.stringify({ notes: [job.note] })}\n\nAdded ${job.id}.` : `Added ${job.id}, with a test.`;
  },
});

const report = await runCrew({
  host: localHost({ dir: join(dir, "pulls"), remotes: { "acme/tools": repository.origin } }),
  git: nativeGit({ dir: join(dir, "work") }),
  shell: await shellForScript(),
  agent,
  board,
  repositories,
  cards: backlog.map(cardFor),
  delivery: "merge",
  workers: 3,
  stagger: 200,
  onEvent(news) {
    if (news.type !== "recorded") return;
    const { event } = news;
    const shown = ["claimed", "handed-in", "accepted", "rejected", "parked", "merged", "evicted"].includes(event.type);
    if (shown) console.log(event.by.padEnd(17), event.type.padEnd(10), "card" in event ? event.card : event.member);
  },
});

console.log(`\n${renderMorningReport(report)}`);
if (process.argv.includes("--keep")) console.log(`\nThe repository, its pull requests and the board are in ${dir}`);
else rmSync(dir, { recursive: true });
