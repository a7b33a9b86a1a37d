export { checkBranchName, type NameCheck } from "./check-name.ts";
export { newestLine } from "./newest-line.ts";
export { type PickLinesOptions, pickLines } from "./pick-lines.ts";
export { sortBranches } from "./sort-branches.ts";
export { isWorkBranch } from "./work-branch.ts";
