/** Texts in the page's language. The page carries the catalogue, so it costs no request. */

const language = document.documentElement.lang || "en";
/** @type {Map<string, any>} A text, or a singular and a plural. */
const catalogue = new Map(Object.entries(JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}")));

/**
 * A number as people read it. Never for attributes or styles.
 * @param {number} value
 * @param {Intl.NumberFormatOptions} [options]
 */
export const number = (value, options) => value.toLocaleString(language, options);

/** @param {string} value */
export const dateAndTime = (value) =>
  new Date(value).toLocaleString(language === "en" ? "en-GB" : language, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} text @param {Record<string, string | number>} values */
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));

/**
 * Translate a whole sentence, given as a plain string literal, and fill in its `{name}` placeholders.
 * @param {string} text
 * @param {Record<string, string | number>} values
 */
export const t = (text, values = {}) => fill(catalogue.get(text) ?? text, values);

/**
 * The same with a singular and a plural. `{count}` is filled in too.
 * @param {string} one
 * @param {string} many
 * @param {number} count
 * @param {Record<string, string | number>} values
 */
export function tn(one, many, count, values = {}) {
  const forms = catalogue.get(one) ?? [one, many];
  return fill(forms[count === 1 ? 0 : 1], { count: number(count), ...values });
}
