import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** In clock ticks since boot, where the system tells. */
  started: number;
}

/** The living processes. A zombie is left out: it runs nothing, and in a container nobody may ever reap it. */
export function listProcesses(): ProcessEntry[] {
  return (process.platform === "linux" ? rowsFromProc() : rowsFromPs())
    .filter(([, state]) => state && !/^[ZX]/.test(state))
    .map((row) => ({
      pid: Number(row[0]),
      parent: Number(row[2]),
      group: Number(row[3]),
      started: Number(row[20] ?? 0),
    }));
}

export function startTime(pid: number): number {
  return Number(statRow(String(pid))[20] ?? 0);
}

/** Whether the process was started with this `NAME=value`. Only Linux tells. */
export function hasVariable(pid: number, variable: string): boolean {
  return readProc(`${pid}/environ`).includes(variable);
}

function rowsFromProc(): string[][] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(statRow);
}

function statRow(pid: string): string[] {
  // The program's name comes second, in brackets, and may itself hold brackets and spaces.
  const stat = readProc(`${pid}/stat`);
  return [pid, ...stat.slice(stat.lastIndexOf(")") + 2).split(" ")];
}

function rowsFromPs(): string[][] {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid,state,ppid,pgid"], { encoding: "utf8" });
  const [, ...lines] = (stdout ?? "").split("\n");
  return lines.map((line) => line.trim().split(/\s+/));
}

function readProc(path: string): string {
  try {
    return process.platform === "linux" ? readFileSync(`/proc/${path}`, "latin1") : "";
  } catch {
    return ""; // It has ended, or is another user's.
  }
}
