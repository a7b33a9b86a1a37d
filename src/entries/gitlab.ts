export { gitlab } from "../adapters/hosts/gitlab.ts";
export type { HostOptions } from "../adapters/hosts/rest/options.ts";
