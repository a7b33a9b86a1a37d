import type { Disk } from "../disk.ts";

/** A checkout's path, and the disk that it is on. */
export interface Place {
  disk: Disk;
  path: string;
}

/** What this engine adds to a checkout's record. */
export interface FileNotes {
  formatVersion: 1;
  files: [path: string, written: Written][];
}

/** A file as the checkout wrote it. */
export interface Written {
  /** While the file has this, it is unchanged. Missing where an edit could leave it the same. */
  signature?: string;
  /** The id of its bytes, where line endings make them differ from the blob. */
  raw?: string;
  /** Set where the disk did not keep the executable bit as it was given. */
  modeLost?: true;
}
