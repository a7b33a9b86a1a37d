import * as z from "zod";

/** Variables by name. One that is `undefined` is left out, even if the base environment has it. */
export type Environment = Readonly<Record<string, string | undefined>>;

// The copy turns `process.env`, which is no plain object, into one.
export const environmentSchema = z.preprocess(
  (value) => (value === process.env ? { ...value } : value),
  z.record(
    z.string(),
    z.string("must be a string").optional(),
    "must give values by name, like { NAME: process.env.NAME }",
  ),
);

// Proxy variables are not among them, since their URLs often hold a password.
const BASE = ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"];

/** All that a child sees: what programs need to run at all, and what the host named. */
export function childEnvironment(named: Environment = {}): Environment {
  return { ...Object.fromEntries(BASE.map((name) => [name, process.env[name]])), ...named };
}
