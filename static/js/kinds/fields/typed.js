/** Numbers and dates as people type them. It mirrors segmenters/text/typed.py, and a test compares the two. */
import { t } from "../../i18n.js";

const MAX_DIGITS = 15;
const CURRENCY = "(?:[€$£]|euros?|eur|usd|gbp|chf|dm)";
const AMOUNT = new RegExp(`^([-+−–]?) ?${CURRENCY}? ?([.,]?[0-9][0-9.,'’ ]*?)(?:([.,])[-–—]+)? ?${CURRENCY}?$`, "i");
const EXPONENT = /^[-+]?[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{1,3}$/;
const MONTHS = [
  "januar january jänner jaenner",
  "februar february feber",
  "märz march maerz mrz",
  "april",
  "mai may",
  "juni june",
  "juli july",
  "august",
  "september",
  "oktober october",
  "november",
  "dezember december",
].map((names) => names.split(" "));
const TIME = "(?:[t ,]+[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.][0-9]+)?)?z?)?";
const YEAR = "(?<year>[0-9]{4}|[0-9]{2})";
const DAY = "(?<day>[0-9]{1,2})(?:[.]|st|nd|rd|th)?";
const MONTH_NAME = "(?<month>\\p{L}{3,})[.]?";
const [EITHER_ORDER, ...DATES] = [
  `(?<day>[0-9]{1,2})[-/](?<month>[0-9]{1,2})[-/]${YEAR}`,
  "(?<year>[0-9]{4})[-/.](?<month>[0-9]{1,2})[-/.](?<day>[0-9]{1,2})",
  `(?<day>[0-9]{1,2})[.] ?(?<month>[0-9]{1,2})[.] ?${YEAR}`,
  `${DAY}[ -]?(?:of )?${MONTH_NAME},?[ -]?${YEAR}`,
  `${MONTH_NAME} ${DAY},? ${YEAR}`,
].map((pattern) => new RegExp(`^${pattern}${TIME}$`, "u"));

/** Its message says what to type instead. */
export class BadValue extends Error {}

/** @param {string} text */
export const tidy = (text) => text.trim().replace(/\s+/g, " ");

/** Without full-width signs. @param {string} text */
const plain = (text) => tidy(text.replace(/[！-～]/g, (sign) => sign.normalize("NFKC")));

/** @param {number} value */
function limited(value) {
  if (Math.abs(value) < 10 ** MAX_DIGITS) return value;
  throw new BadValue(t("A number may have {limit} digits at most.", { limit: MAX_DIGITS }));
}

/** @param {string} digits @param {string} decimal */
function readNumber(digits, decimal) {
  const group = decimal === "," ? "[.'’ ]" : "[,'’ ]";
  const found = digits.match(`^([1-9][0-9]{0,2}(?:${group}[0-9]{3})+|[0-9]*)(?:[${decimal}]([0-9]+))?$`);
  return found ? Number(`${found[1].replace(/\D/g, "") || 0}.${found[2] ?? 0}`) : undefined;
}

/** @param {string} text */
export function parseNumber(text) {
  const typed = plain(text);
  if (EXPONENT.test(typed)) return limited(Number(typed.replace(",", ".")) + 0);
  const [, sign = "", written = "", decimal] = (typed.length < 80 && typed.match(AMOUNT)) || [];
  const digits = written.trim();
  if (!decimal && /^[1-9][0-9]{0,2}[.,][0-9]{3}$/.test(digits)) {
    const ways = { typed, whole: digits.replace(/\D/, ""), part: `${digits}0` };
    throw new BadValue(t("“{typed}” can be read in two ways. Write {whole} or {part}.", ways));
  }
  const value = digits
    ? (readNumber(digits, decimal ?? ".") ?? readNumber(digits, ",") ?? readNumber(digits, "."))
    : undefined;
  if (value === undefined) throw new BadValue(t("That is not a number. Write it like 5000 or 12.5."));
  return limited("+".includes(sign) ? value : 0 - value);
}

/** @param {string} written */
const monthOf = (written) =>
  /^\d+$/.test(written)
    ? Number(written)
    : MONTHS.findIndex((names) => names.some((name) => name.startsWith(written))) + 1;

/** As 2019-03-01. @param {string} text */
export function parseDate(text) {
  const typed = plain(text).toLowerCase();
  const eitherOrder = typed.match(EITHER_ORDER);
  const found = (eitherOrder ?? DATES.map((pattern) => typed.match(pattern)).find(Boolean))?.groups;
  const year = found?.year ?? "";
  let [month, day] = found ? [monthOf(found.month), Number(found.day)] : [0, 0];
  if (eitherOrder && day !== month && Math.max(day, month) <= 12)
    throw new BadValue(t("The day or the month may come first here. Write it like 1.3.2019 or 1 March 2019."));
  if (eitherOrder && month > 12) [day, month] = [month, day];
  if (year.length === 2 && month > 0 && month <= 12) throw new BadValue(t("Write the year with four digits."));
  const iso = [year, ...[month, day].map((part) => String(part).padStart(2, "0"))].join("-");
  const date = new Date(iso);
  // A day past the month's end would run over into the next.
  if (Number(year) > 0 && date.toJSON()?.startsWith(iso)) return iso;
  throw new BadValue(t("That is not a date. Write it like 1.3.2019 or 1 March 2019."));
}
