/**
 * Fields and their answers. annotator/kinds/fields/form.py says what a mark's detail holds.
 *
 * @import { Detail, Label } from "../protocol.js"
 * @typedef {{id: number | boolean, title: string, definition: string}} Option
 * @typedef {{start: number, end: number, detail: Detail}} Answer
 *
 * @typedef {object} Field
 * @property {number} id
 * @property {string} title
 * @property {string} definition
 * @property {string} type
 * @property {boolean} required
 * @property {[field: number, answer: number | boolean] | null} when
 * @property {Option[]} options None where the answer is typed.
 */
import { number, t } from "../../i18n.js";
import { parseDate, parseNumber, tidy } from "./typed.js";

/** @type {Detail} */
export const CANNOT_TELL = [null];
export const NO_WORDS = { start: 0, end: 0 };
const SAYS_CANNOT_TELL = ["cannot tell", "can't tell", "nicht feststellbar", "nicht erkennbar", "?"];

/** In their order. @param {Label[]} labels @returns {Field[]} */
export function fieldsOf(labels) {
  const sorted = /** @type {(Field & {position: number, field?: number})[]} */ (/** @type {unknown} */ ([...labels]));
  sorted.sort((one, other) => one.position - other.position || one.id - other.id);
  const yesOrNo = [true, false].map((id) => ({ id, title: id ? t("Yes") : t("No"), definition: "" }));
  return sorted
    .filter(({ type }) => type)
    .map((one) => ({
      ...one,
      options: one.type === "yes_no" ? yesOrNo : sorted.filter(({ field }) => field === one.id),
    }));
}

/**
 * Those that these answers call for.
 * @param {Field[]} fields
 * @param {(field: Field) => Detail | undefined} detailOf
 */
export function asked(fields, detailOf) {
  /** @type {Map<number, Detail | undefined>} */
  const details = new Map();
  return fields.filter((field) => {
    const isAsked = !field.when || details.get(field.when[0])?.includes(field.when[1]);
    if (isAsked) details.set(field.id, detailOf(field));
    return isAsked;
  });
}

/** @param {string} text */
const folded = (text) => tidy(text.normalize()).toLowerCase().toUpperCase().toLowerCase();

/** The same for answers that count as equal. @param {Detail | undefined} detail */
export const meaning = (detail) =>
  JSON.stringify(detail?.map((part) => (typeof part === "string" ? folded(part) : part)));

/** @param {{start: number, end: number} | undefined} span */
export const hasWords = (span) => Boolean(span && span.start < span.end);

/**
 * What was typed into a field: nothing, an answer, or a BadValue.
 * @param {Field} field
 * @param {string} typed
 * @returns {Detail | undefined}
 */
export function parse({ type }, typed) {
  // The server takes neither NUL nor half a surrogate pair.
  const text = typed
    .replace(/[\0\p{Surrogate}]/gu, "")
    .trim()
    .normalize();
  if (!text) return undefined;
  if (SAYS_CANNOT_TELL.includes(folded(text))) return CANNOT_TELL;
  return [type === "number" ? parseNumber(text) : type === "date" ? parseDate(text) : text];
}

/**
 * A number or a date comes out so that it can be typed in again.
 * @param {Field} field
 * @param {Detail | undefined} detail
 */
export function inWords({ type, options }, detail) {
  if (!detail) return t("No answer");
  const [value] = detail;
  if (value === null) return t("Cannot tell");
  if (options.length) {
    const titles = options.filter(({ id }) => detail.includes(id)).map(({ title }) => title);
    return titles.join(", ") || t("None of these");
  }
  if (typeof value === "number") {
    const plain = number(value, { useGrouping: false, maximumFractionDigits: 20 });
    return plain.replace(/\d{5,}(?<![.,]\d*)/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "\u202f"));
  }
  if (type !== "date") return String(value);
  const language = document.documentElement.lang === "de" ? "de" : "en-GB";
  return new Date(String(value)).toLocaleDateString(language, { dateStyle: "long", timeZone: "UTC" });
}
