/** Strings among the children become text, so nothing from a git host or an agent is ever read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id: string) => document.getElementById(id) as HTMLElement;
export const formOf = (id: string) => byId(id) as HTMLFormElement;
export const fieldOf = (form: HTMLFormElement, name: string) => form.elements.namedItem(name) as HTMLInputElement;

export function showChoices(id: string, names: string[], isChecked: (name: string) => boolean) {
  const chip = (value: string) =>
    element("label", {}, element("input", { type: "checkbox", value, checked: isChecked(value) }), value);
  byId(id).replaceChildren(...names.map(chip));
}

export function choices(id: string, checked = true) {
  return [...byId(id).querySelectorAll("input")].filter((box) => box.checked === checked).map((box) => box.value);
}

export function clearProblems(form: HTMLFormElement) {
  for (const note of form.querySelectorAll(".problem")) note.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

/** Shows a message under the field of this name, or at the form's end where it has none. */
export function showProblem(form: HTMLFormElement, name: string, message: string) {
  const field = fieldOf(form, name);
  // A second message is mostly the first in other words.
  if (field?.hasAttribute("aria-invalid")) return;
  field?.setAttribute("aria-invalid", "true");
  (field?.closest("label, fieldset") ?? form).append(element("span", { className: "problem", role: "alert" }, message));
}
