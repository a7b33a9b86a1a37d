import { differential } from "./differential.ts";

// Among them, these meet case in ignore rules, a nested negation, and CRLF under `text=auto`.
differential([1, 7, 17, 36]);
