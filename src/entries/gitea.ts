export { type GiteaOptions, gitea } from "../adapters/hosts/gitea.ts";
export type { HostOptions } from "../adapters/hosts/rest/options.ts";
