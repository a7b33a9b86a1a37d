import { type Readable, Writable } from "node:stream";
import { ReadableStream as NodeStream } from "node:stream/web";
import type { InitializeResponse, RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { TimedOut, withDeadline } from "../../deadline.ts";
import { EverylineError, messageOf } from "../../errors.ts";
import type { AgentActivity, AgentDriver } from "../../ports/agent-driver.ts";
import { head } from "../../text/plain.ts";
import { playTurn } from "./acp-turn.ts";
import { type AgentProgramOptions, agentProgram } from "./agent-program.ts";

export interface AcpAgentOptions extends AgentProgramOptions {
  /** Answers the agent's requests to use a tool. There is nobody to ask, so the default allows each. */
  permit?(tool: { title: string; kind: string; paths: string[] }): boolean | Promise<boolean>;
}

const AUTHENTICATION_REQUIRED = -32000;
/** A program that lacks its flag for the protocol waits for a person, and would use up a whole turn's time. */
const HANDSHAKE_SECONDS = 120;

/** Drives a program that speaks the Agent Client Protocol on its standard input and output, one process per session. */
export function acpAgent({ permit = () => true, ...options }: AcpAgentOptions): AgentDriver {
  const program = agentProgram(options);
  const { mask } = program;

  async function answer({ toolCall, options: choices }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const paths = toolCall.locations?.map(({ path }) => mask(path)) ?? [];
    const allowed = await permit({
      title: mask(toolCall.title ?? ""),
      kind: toolCall.kind ?? "other",
      paths,
    });
    // Agents order their options differently, and may save an "always" in the user's settings.
    const kinds = allowed ? ["allow_once", "allow_always"] : ["reject_once", "reject_always"];
    const [choice] = kinds.flatMap((kind) => choices.filter((option) => option.kind === kind));
    return { outcome: choice ? { outcome: "selected", optionId: choice.optionId } : { outcome: "cancelled" } };
  }

  return {
    check: program.check,
    secrets: program.secrets,
    async start(workspace) {
      const acp = await import("@agentclientprotocol/sdk");
      const opened = await program.open(workspace);
      const agent = await opened.start(["pipe", "pipe", "pipe"], workspace.signal).catch(async (error) => {
        await opened.close();
        throw error;
      });
      void agent.finished.then(opened.close);
      const input = Writable.toWeb(agent.child.stdin as Writable);
      const output = NodeStream.from(agent.child.stdout as Readable) as ReadableStream<Uint8Array>;
      const connection = acp
        .client({ name: "everyline" })
        .onRequest("session/request_permission", ({ params }) => answer(params))
        .connect(acp.ndJsonStream(input, output));
      const close = () =>
        agent
          .stop()
          .then(opened.close)
          .then(() => connection.close());

      async function explain(error: unknown): Promise<never> {
        if (connection.signal.aborted) await agent.stop();
        workspace.signal.throwIfAborted();
        if (error instanceof EverylineError) throw error;
        if (error instanceof TimedOut) {
          const advice = "Check that it is signed in, and that `args` make it speak the Agent Client Protocol.";
          throw agent.failure(`opened no session in ${HANDSHAKE_SECONDS} s. ${advice}`);
        }
        if (!(error instanceof acp.RequestError)) {
          throw agent.failure(`ended with exit code ${await close().then(() => agent.finished)}: ${messageOf(error)}`);
        }
        const details = error.data === undefined ? "" : ` ${head(mask(JSON.stringify(error.data)), 2000)}`;
        const signedOut = error.code === AUTHENTICATION_REQUIRED;
        const advice = signedOut ? " Sign in to it, or pass its key in `env`." : "";
        throw agent.failure(`failed: ${head(mask(error.message), 2000)}${details}${advice}`, { retryable: !signedOut });
      }

      async function openSession() {
        // With no capabilities, the agent uses its own tools for files and commands, and cannot ask a person.
        const request = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} };
        const { protocolVersion } = await connection.agent.request<InitializeResponse>("initialize", request);
        if (protocolVersion !== request.protocolVersion) {
          const what = `speaks version ${protocolVersion} of the protocol, not ${request.protocolVersion}.`;
          throw agent.failure(what, { retryable: false });
        }
        return connection.agent.buildSession(workspace.cwd).start();
      }

      const session = await withDeadline(HANDSHAKE_SECONDS * 1000, undefined, openSession).catch((error) =>
        close().then(() => explain(error)),
      );
      const report = (activity: AgentActivity) => workspace.onActivity?.(activity);
      return {
        close,
        async turn({ prompt }) {
          const { text, stopReason } = await playTurn(session, prompt, { mask, report }).catch(explain);
          workspace.signal.throwIfAborted();
          if (stopReason === "end_turn") return { text };
          throw agent.failure(`stopped before it had finished: ${stopReason}.`, {
            retryable: stopReason !== "refusal",
          });
        },
      };
    },
  };
}
