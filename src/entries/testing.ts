export { type AgentContractOptions, agentContract } from "../testing/agent-contract.ts";
export type { ContractCheck } from "../testing/contract.ts";
export { type HostContractOptions, hostContract } from "../testing/host-contract.ts";
export type { HostOutsiders } from "../testing/host-scene.ts";
export type { MemoryRecords } from "../testing/memory-comments.ts";
export { type MemoryHost, type MemoryHostOptions, memoryHost } from "../testing/memory-host.ts";
export {
  type Script,
  type ScriptContext,
  type ScriptedAgent,
  type ScriptedAgentOptions,
  scriptedAgent,
} from "../testing/scripted-agent.ts";
export { type ShellContractOptions, shellContract } from "../testing/shell-contract.ts";
