import { styleText } from "node:util";
import type { RunEvent } from "everyline";

const TURNS = { implement: "The agent works on", repair: "The agent repairs", review: "The agent reviews" };

/** An `onEvent` that tells the run's story, about a row per line and step. */
export function showProgress(branches: string[]) {
  const width = Math.max(...branches.map((branch) => branch.length));
  const row = (branch: string, text: string) => console.log(`  ${branch.padEnd(width)}  ${text}`);
  const paint = (color: "red" | "green", text: string) => (process.stdout.isTTY ? styleText(color, text) : text);
  let pushing = false;

  return (event: RunEvent) => {
    switch (event.type) {
      case "fetching":
        return console.log(`\nPicking the fix onto ${branches.length} lines, and checking each`);
      case "reproduced":
        return row(
          event.branch,
          event.affected === undefined ? "cannot tell" : event.affected ? "has the bug" : "is fine",
        );
      case "turn-started": {
        const { kind, targets } = event;
        return console.log(`\n${TURNS[kind]} ${targets.length === 1 ? targets[0].branch : `${targets.length} lines`}`);
      }
      case "agent-activity":
        if (event.activity.type === "tool")
          console.log(`  ${event.activity.title.replace(/\p{Cc}/gu, " ").slice(0, 100)}`);
        return;
      case "gate-finished": {
        const { gate, status, summary } = event.result;
        if (status === "failed") return row(event.branch, `${paint("red", "red  ")}  ${gate}: ${summary}`);
        if (status === "passed" && gate === "reproduce") row(event.branch, `${paint("green", "green")}  ${summary}`);
        return;
      }
      case "pushed":
        if (!pushing) console.log("\nPushing, and opening pull requests");
        pushing = true;
        return row(event.branch, event.commit.slice(0, 10));
    }
  };
}
