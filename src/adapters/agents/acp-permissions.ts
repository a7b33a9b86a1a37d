import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { Mask } from "../../secrets/credentials.ts";
import { head } from "../../text/plain.ts";

export type Permit = (tool: { title: string; kind: string; paths: string[] }) => boolean | Promise<boolean>;

/** Answers one session's requests to use a tool, and remembers those that it refused. */
export function permissions(permit: Permit, mask: Mask) {
  const refused: string[] = [];
  return {
    async answer({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
      const paths = toolCall.locations?.map(({ path }) => mask(path)) ?? [];
      const tool = { title: mask(toolCall.title ?? ""), kind: toolCall.kind ?? "other", paths };
      const allowed = await permit(tool);
      if (!allowed) refused.push(head(tool.title || [tool.kind, ...paths].join(" "), 500));
      // Agents order their options differently, and may save an "always" in the user's settings.
      const kinds = allowed ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
      const [choice] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
      return { outcome: choice ? { outcome: "selected", optionId: choice.optionId } : { outcome: "cancelled" } };
    },
    /** What was refused since the last call. */
    takeRefused: () => refused.splice(0),
  };
}

/** For an agent that takes a refusal as an order to stop, and waits to hear what to do instead. */
export function goOnWithout(refused: readonly string[]): string {
  const list = refused.map((title) => `- ${JSON.stringify(title)}`).join("\n");
  return `This is not permitted here:\n${list}\n\nDon't ask for it again. Go on with the task without it, and reply as you were asked to.`;
}
