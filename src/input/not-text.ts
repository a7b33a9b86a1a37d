export function notText(value: unknown): string {
  if (value === undefined || value === null) return "is required";
  if (typeof value !== "number") return "must be text";
  return `must be text, not the number ${value}: put it in quotes, since YAML and JSON read 3.10 as 3.1`;
}
