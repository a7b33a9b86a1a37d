/** A host that holds each create back until `count` runs want one, so that none has seen another's. */
export function creatingTogether(host, count: number) {
  const waiting = [];
  return {
    ...host,
    async openPullRequest(...args) {
      await new Promise((resolve) => waiting.push(resolve) >= count && waiting.map((go) => go()));
      return host.openPullRequest(...args);
    },
  };
}
