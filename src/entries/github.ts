export { github } from "../adapters/hosts/github.ts";
export type { HostOptions } from "../adapters/hosts/rest/options.ts";
