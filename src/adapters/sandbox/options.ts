import * as z from "zod";
import { parseDestination } from "./destination.ts";

const paths = z.array(
  z
    .string("must be a path")
    .regex(/^[^\0]*[^\0\s][^\0]*$/, "must be a path")
    .refine((path) => !/^~[^/]/.test(path), "can start with ~/, but not with another user's ~name"),
  'must be a list of paths, like ["/checks"]',
);

const NETWORK_ENTRY = 'must be "public", a host, host:port, *.domain or the absolute path of a Unix socket';
const networkEntry = z
  .string(NETWORK_ENTRY)
  .trim()
  .refine((entry) => entry.startsWith("/") || parseDestination(entry.replace(/^\*\./, "")), NETWORK_ENTRY);

export const sandboxSchema = z
  .union(
    [
      z.literal(false),
      z.strictObject({
        read: paths.optional(),
        write: paths.optional(),
        network: z.array(networkEntry, 'must be a list of hosts, like ["registry.npmjs.org"]').optional(),
      }),
    ],
    "must be false, or an object with read, write or network",
  )
  .optional();
