import { differential } from "./differential.ts";

differential([1, 2, 3, 4]);
