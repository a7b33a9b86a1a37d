import * as z from "zod";

const NO_FOLDER = "must be a folder's path";
const NO_DEPTH = 'must be a whole number of commits, at least 1, or "full"';

export const folder = z.string(NO_FOLDER).min(1, NO_FOLDER);
export const history = z.union([z.int32(NO_DEPTH).min(1, NO_DEPTH), z.literal("full")], NO_DEPTH).default(50);
