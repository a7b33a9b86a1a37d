// A reference closes an issue only after one of these words. They are GitLab's, which include GitHub's, and Gitea's
// words for reopening.
const KEYWORD = /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|(?:implement|reopen)(?:s|ed|ing)?)/;

const REFERENCE = [
  /[\w./-]{0,255}[#!]\d+/,
  /\[(?:issue|work_item):[\w./-]{1,255}\]/,
  // GitLab reads on past any URL, and past a linked tracker's key such as PROJ-12.
  /[a-z][a-z\d+.-]{1,20}:\/\/[^\s>]+/,
  /[a-z]\w{1,20}-\d+/,
]
  .map(({ source }) => source)
  .join("|");

/** On GitLab one word closes a whole list: "Closes #1, #2 and issue #3". */
const STATEMENT = new RegExp(`${KEYWORD.source}[\\s:*]+(?:(?:issues? +)?(?:${REFERENCE})[ ,]*(?:and +)?)+`, "gi");

/** The places at which a reference can be broken. */
const JOINT =
  /(?<=[#!]|\bG[HL]-|\/(?:issues|incident|pulls?|merge_requests|work_items)\/)(?=\d)|(?<=\[(?:issue|work_item):)/gi;
const TRACKER_KEY = /(?<=\b(?!(?:CVE|CWE|UTF|SHA|ISO|RFC)-)[A-Z][A-Z\d_]{1,20}-)(?=\d)/g;

/** Puts `mark` into each reference that would close an issue. Any other, such as `(#1234)`, stays as it is. */
export function breakClosing(text: string, mark: string): string {
  return text.replace(STATEMENT, (statement) => statement.replace(JOINT, mark).replace(TRACKER_KEY, mark));
}
