/** npx passes on the Ctrl-C that the terminal has sent already, so a signal this soon after the first is the same one. */
const ECHO = 1000;

/** Aborts at Ctrl-C, or when a CI job is cancelled. A second Ctrl-C does not wait for the clean stop. */
export function interruption(onStop: () => void): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  function stop(name: string) {
    if (controller.signal.aborted) {
      if (name === "SIGINT" && Date.now() - first > ECHO) process.exit(1);
      return;
    }
    first = Date.now();
    onStop();
    controller.abort();
  }
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, stop);
  return controller.signal;
}
