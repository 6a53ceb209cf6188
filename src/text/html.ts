/** Markup that is safe to put in a page. Everything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Fragment = Markup | string | number | false | undefined | readonly Fragment[];

function render(fragment: Fragment): string {
  if (fragment === false || fragment === undefined) return "";
  if (fragment instanceof Markup) return fragment.text;
  if (typeof fragment === "object") return fragment.map(render).join("");
  return String(fragment).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(literals: TemplateStringsArray, ...fragments: Fragment[]): Markup {
  return new Markup(literals.map((literal, index) => literal + render(fragments[index])).join(""));
}
