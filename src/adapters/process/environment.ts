/** Variables by name. One that is `undefined` is left out, even if the base environment has it. */
export type Environment = Readonly<Record<string, string | undefined>>;

// Proxy variables are not among them, since their URLs often hold a password.
const BASE = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"];

/** All that a child sees: what programs need to run at all, and what the host named. */
export function childEnvironment(named: Environment = {}): Environment {
  return { ...Object.fromEntries(BASE.map((name) => [name, process.env[name]])), ...named };
}
