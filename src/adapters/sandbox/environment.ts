import type { Environment } from "../process/environment.ts";
import { type AllowList, canForward } from "./allow-list.ts";
import { isLoopback } from "./destination.ts";

const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;

/** Where the operator's proxy is named: in the `env` option if that speaks of one, or else for this process. */
export function proxySettings(named: Environment): Environment {
  return Object.keys(named).some((name) => /^(https?|all)_proxy$/i.test(name))
    ? { ...noProxy(), ...named }
    : { ...process.env, ...named };
}

const noProxy = () => ({ NO_PROXY: process.env.no_proxy || process.env.NO_PROXY });

/** Sends clients to the sandbox's proxy. The operator's own, whose URL may hold a password, stays outside. */
export function withProxy(env: Environment, port: number, list: AllowList): Environment {
  const url = `http://127.0.0.1:${port}`;
  // Loopback is the sandbox's own, unless `network` names the machine's in a way that only the proxy can serve.
  const shared = list.hosts.some((entry) => isLoopback(entry.host) && !canForward(entry));
  const direct = shared ? "" : "localhost,127.0.0.1,::1";
  // Java reads no proxy variables.
  const java = ["http", "https"]
    .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`)
    .join(" ");
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !PROXY_VARIABLE.test(name))),
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct, http_proxy: url, https_proxy: url, no_proxy: direct },
    NODE_USE_ENV_PROXY: "1",
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ""} ${java} -Daether.connector.http.useSystemProperties=true`.trim(),
    GRADLE_OPTS: `${env.GRADLE_OPTS ?? ""} ${java}`.trim(),
  };
}
