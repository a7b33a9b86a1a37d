import * as z from "zod";

export const sandboxSchema = z.literal(false).optional();
