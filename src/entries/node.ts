export { type AcpAgentOptions, acpAgent } from "../adapters/agents/acp-agent.ts";
export { type CommandAgentOptions, commandAgent } from "../adapters/agents/command-agent.ts";
export { fileBoard } from "../adapters/board/file-board.ts";
export { type BoardServer, type ServeBoardOptions, serveBoard } from "../adapters/board/serve-board.ts";
export { type NativeGitOptions, nativeGit } from "../adapters/git/native/native-git.ts";
export { type SshSignerOptions, sshSigner } from "../adapters/git/ssh-signer.ts";
export { type LocalHostOptions, localHost } from "../adapters/hosts/local/local-host.ts";
export { type LocalShellOptions, localShell } from "../adapters/shell/local-shell.ts";
export type { SandboxOptions } from "../ports/sandbox.ts";
