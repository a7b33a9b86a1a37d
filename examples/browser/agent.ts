import type LightningFS from "@isomorphic-git/lightning-fs";
import { scriptedAgent } from "everyline/testing";

/** Stands in for a coding agent: it replaces one text with another, wherever each line keeps it. */
export function replacingAgent({ promises: fs }: LightningFS, find: string, replacement: string) {
  async function edit(path: string): Promise<string[]> {
    const stats = await fs.lstat(path);
    if (stats.isDirectory()) {
      const names = (await fs.readdir(path)).filter((name) => name !== ".git");
      return (await Promise.all(names.map((name) => edit(`${path}/${name}`)))).flat();
    }
    const text = stats.isFile() ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(await fs.readFile(path)) : "";
    // Writing back what is not UTF-8 would damage it.
    if (!text.includes(find) || text.includes("\uFFFD")) return [];
    await fs.writeFile(path, text.split(find).join(replacement));
    return [path];
  }

  return scriptedAgent({
    async implement({ checkouts }) {
      const summaries: Record<string, string> = {};
      for (const { directory, path } of checkouts) {
        const files = (await edit(path)).map((file) => file.slice(path.length + 1));
        summaries[directory] = files.length ? `Edited ${files.join(", ")}.` : "No file on this line has that text.";
      }
      return summaries;
    },
  });
}
