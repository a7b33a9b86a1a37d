const ZERO_WIDTH_SPACE = "\u200b";

/** For a host that knows a draft by the start of its title. `pattern` matches every start that it takes for one. */
export function draftTitles(prefix: string, pattern: RegExp) {
  /** A title that only happens to start like a draft's gets a zero-width space in front. */
  const write = (title: string, draft = false) =>
    (draft ? prefix : pattern.test(title) ? ZERO_WIDTH_SPACE : "") + title;
  function read(stored: string) {
    if (stored.startsWith(ZERO_WIDTH_SPACE) && pattern.test(stored.slice(1)))
      return { title: stored.slice(1), draft: false };
    return { title: stored.replace(pattern, ""), draft: pattern.test(stored) };
  }
  return {
    /** The longest title that leaves room for the prefix. */
    limit: (characters: number) => characters - prefix.length,
    write,
    read,
    /** Keeps the draft state. An unchanged title keeps its prefix too, which may be one that only this site knows. */
    rewrite(stored: { title: string; draft?: boolean }, title: string) {
      const old = read(stored.title);
      return old.title === title ? stored.title : write(title, stored.draft ?? old.draft);
    },
  };
}
