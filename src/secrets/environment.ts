import { credentialsInVariable } from "../input/credentials.ts";
import { credentialsAmong } from "./credentials.ts";

/** The credentials among a child's variables, in every spelling. */
export function credentialsInEnvironment(env: Readonly<Record<string, string | undefined>> = {}): string[] {
  return credentialsAmong(Object.entries(env).flatMap(([name, value = ""]) => credentialsInVariable(name, value)));
}
