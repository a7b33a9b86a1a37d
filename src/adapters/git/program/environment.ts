export type Config = readonly (readonly [key: string, value: string])[];

export const NOWHERE = "/dev/null";

/** The only `GIT_` variables that are inherited: they say how to reach a remote, never which repository to work on. */
const TRANSPORT =
  /^GIT_(SSH|SSL_|PROXY_|HTTP_|ALLOW_PROTOCOL$|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)$)/;

/** For work on the disk. Git sees none of the operator's settings, so every machine gives the same result. */
export function localEnvironment(): NodeJS.ProcessEnv {
  const { PATH, LD_LIBRARY_PATH, DEVELOPER_DIR, GIT_EXEC_PATH } = process.env;
  return withConfig(
    {
      ...{ PATH, LD_LIBRARY_PATH, DEVELOPER_DIR, GIT_EXEC_PATH },
      LC_ALL: "C",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: NOWHERE,
      GIT_ATTR_NOSYSTEM: "1",
      GIT_DEFAULT_REF_FORMAT: "files",
    },
    [
      ["core.hooksPath", NOWHERE],
      ["core.fsmonitor", ""],
      ["core.eol", "lf"],
      ["core.safecrlf", "false"],
    ],
  );
}

/** For fetch and push. The operator's proxy, certificates, ssh and credential helpers work, but nothing prompts. */
export function networkEnvironment(config: Config): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_") || TRANSPORT.test(name));
  return withConfig(
    {
      // Git would wait for a silent server for ever.
      GIT_HTTP_LOW_SPEED_LIMIT: "1",
      GIT_HTTP_LOW_SPEED_TIME: "300",
      ...Object.fromEntries(inherited),
      // Failures are told apart by their English text.
      LC_ALL: "C",
      GIT_TERMINAL_PROMPT: "0",
      GIT_ASKPASS: "",
      SSH_ASKPASS_REQUIRE: "never",
      GCM_INTERACTIVE: "never",
      // A trace can be set to record the config, which holds the credential.
      GIT_TRACE2: "0",
      GIT_TRACE2_EVENT: "0",
      GIT_TRACE2_PERF: "0",
    },
    [["core.hooksPath", NOWHERE], ["core.fsmonitor", ""], ["protocol.version", "2"], ...config],
  );
}

/** Config travels in variables, because any user can read a process's arguments. */
function withConfig(env: NodeJS.ProcessEnv, config: Config): NodeJS.ProcessEnv {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = config.flatMap(([key, value], i) => [
    [`GIT_CONFIG_KEY_${first + i}`, key],
    [`GIT_CONFIG_VALUE_${first + i}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + config.length) };
}
