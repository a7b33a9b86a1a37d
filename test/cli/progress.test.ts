import { afterEach, expect, test, vi } from "vitest";
import { showProgress } from "../../src/cli/progress.ts";

const running = (branch: string, command: string) =>
  ({ type: "command-started", repository: "a/b", branch, command }) as const;

function screenOf(fields = {}) {
  const written: string[] = [];
  return { written, progress: showProgress({ write: (text) => written.push(text) > 0, ...fields }, {}) };
}

afterEach(() => vi.useRealTimers());

test("away from a terminal, each step is one plain line", () => {
  const { written, progress } = screenOf();
  progress.onEvent(running("2.x", "npm\n\u001b[31mtest"));
  progress.onEvent({ type: "agent-activity", activity: { type: "tool", title: "Read" } });
  progress.clear();
  expect(written).toEqual(["2.x: running npm test\n"]);
});

test("on a terminal, each line has a row that fits, is redrawn in place, and is gone at the end", () => {
  vi.useFakeTimers({ now: 0 });
  const { written, progress } = screenOf({ isTTY: true, columns: 30 });
  progress.onEvent(running("1.x", "npm ci"));
  progress.onEvent(running("10.x", "npm ci"));
  progress.onEvent(running("1.x", "a very long command, which would wrap"));
  vi.advanceTimersByTime(3000);
  expect(written.at(-1)).toBe("\r\u001b[2A\u001b[J⠋ 1.x   3s running a very lo…\n⠋ 10.x  3s running npm ci\n");
  progress.clear();
  vi.advanceTimersByTime(3000);
  expect(written.at(-1)).toBe("\r\u001b[2A\u001b[J");
});
