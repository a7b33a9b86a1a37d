/** A reviewer and a CI service for a memoryHost. */
export const memoryOutsiders = (host) => ({
  review: async (pull, comment) =>
    host.records(pull).reviewComments.push({ ...comment, id: "r1", author: "reviewer", thread: "t1" }),
  check: async (commit, { name, passed }) =>
    host.checks.set(commit, [{ id: crypto.randomUUID(), name, state: passed ? "passed" : "failed", output: "Log" }]),
});
