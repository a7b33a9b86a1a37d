import { lintSource } from "@secretlint/core";
import { rules as preset } from "@secretlint/secretlint-rule-preset-recommend";

// With filter-comments, a "secretlint-disable" comment in the change would switch the check off.
const rules = preset
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

export interface Secret {
  /** What sort it is, such as `GITHUB_TOKEN`. Unlike `value`, it is safe to show. */
  kind: string;
  line: number;
  value: string;
}

export async function lint(text: string, path: string): Promise<Secret[]> {
  const content = text.replace(/^\ufeff/, "");
  const { messages } = await lintSource({
    // Given ".p12", a rule would read that path from this machine's disk.
    source: { content, filePath: path, ext: path.endsWith(".json") ? ".json" : "", contentType: "text" },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages.map(({ messageId, loc, range, data }) => {
    // Some rules give a range that starts at the key's name and ends inside the secret; their data has all of it.
    const quoted = Object.values<unknown>(data ?? {}).find(
      (value) => typeof value === "string" && value.length === range[1] - range[0] && content.includes(value),
    );
    return { kind: messageId, line: loc.start.line, value: String(quoted ?? content.slice(...range)) };
  });
}
