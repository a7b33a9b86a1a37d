// What the bundled TAP parser gets in place of Node's Buffer. It is only ever given strings.
export const Buffer = { isBuffer: () => false };
