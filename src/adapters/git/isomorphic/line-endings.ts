const CR = 13;
const LF = 10;
/** The control characters that git still counts as text: backspace, tab, form feed and escape. */
const TEXT_CONTROLS = [8, 9, 12, 27];

/** What the `text` and `eol` attributes ask of a file. */
export interface LineEndings {
  /** `text=auto`: only content that looks like text is converted. */
  auto: boolean;
  /** The checkout has CRLF. */
  crlf: boolean;
}

/** A blob as a checkout holds it. The same array where nothing changes. */
export function toFolder(blob: Uint8Array, { auto, crlf }: LineEndings): Uint8Array {
  if (!crlf) return blob;
  const found = survey(blob);
  if (found.loneLf === 0 || (auto && (found.binary || found.crlf > 0))) return blob;
  const file = new Uint8Array(blob.length + found.loneLf);
  let at = 0;
  blob.forEach((byte, i) => {
    if (byte === LF && blob[i - 1] !== CR) file[at++] = CR;
    file[at++] = byte;
  });
  return file;
}

/** A file as git stores it. Under `text=auto`, one that was committed with CRLF keeps it. */
export async function toStore(
  file: Uint8Array,
  { auto }: LineEndings,
  committed: () => Promise<Uint8Array | undefined>,
): Promise<Uint8Array> {
  if (!file.includes(CR)) return file;
  const isCrlfText = (bytes: Uint8Array = new Uint8Array()) => {
    const { crlf, binary } = survey(bytes);
    return crlf > 0 && !binary;
  };
  if (auto && (!isCrlfText(file) || isCrlfText(await committed()))) return file;
  return file.filter((byte, i) => byte !== CR || file[i + 1] !== LF);
}

function survey(bytes: Uint8Array) {
  let [crlf, loneLf, printable, unprintable, certainlyBinary] = [0, 0, 0, 0, false];
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i] as number;
    if (byte === CR && bytes[i + 1] === LF) {
      crlf++;
      i++;
    } else if (byte === LF) loneLf++;
    else if (byte === CR || byte === 0) certainlyBinary = true;
    else if (byte < 32 ? TEXT_CONTROLS.includes(byte) : byte !== 127) printable++;
    // DOS ended a text file with Ctrl-Z.
    else if (byte !== 26 || i < bytes.length - 1) unprintable++;
  }
  return { crlf, loneLf, binary: certainlyBinary || printable >>> 7 < unprintable };
}
