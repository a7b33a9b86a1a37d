import { differential } from "./differential.ts";

// Among them, these meet case in ignore rules, a nested negation, CRLF under `text=auto`, and a byte order mark.
differential([7, 17, 36, 105]);
