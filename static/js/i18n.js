/** Texts in the page's language. The page carries the catalogue, so it costs no request. */

const language = document.documentElement.lang || "en";
const catalogue = new Map(Object.entries(JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}")));

/** A number as people read it. Never for attributes or styles. */
export const number = (value, options) => value.toLocaleString(language, options);

export const dateAndTime = (value) =>
  new Date(value).toLocaleString(language === "en" ? "en-GB" : language, { dateStyle: "medium", timeStyle: "short" });

const fill = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => (name in values ? values[name] : whole));

/** Translate a whole sentence, given as a plain string literal, and fill in its `{name}` placeholders. */
export const t = (text, values = {}) => fill(catalogue.get(text) ?? text, values);

/** The same with a singular and a plural. `{count}` is filled in too. */
export function tn(one, many, count, values = {}) {
  const forms = catalogue.get(one) ?? [one, many];
  return fill(forms[count === 1 ? 0 : 1], { count: number(count), ...values });
}
