/**
 * Where a span begins and ends.
 *
 * @import { Span, Text } from "../../text/words.js"
 */

const LETTER = /[\p{L}\p{N}]/u;
const PAIRS = ["()", "[]", "„“", "»«"];

/** @param {Span} one @param {Span} other */
export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** @param {Span} one @param {Span} other */
export const shortestFirst = (one, other) => one.end - one.start - (other.end - other.start);

/** @param {Span} one @param {Span} other */
export const inTextOrder = (one, other) => one.start - other.start || other.end - one.end;

/** @param {Text} text @param {number} offset */
export const isLetter = (text, offset) => LETTER.test(text.shadow[offset] ?? "");

/**
 * From the first to the last word that a span touches: what spans are compared by, as on the server.
 * @param {Text} text
 * @param {Span} span
 * @returns {Span}
 */
export function wholeWords(text, span) {
  let { start, end } = span;
  while (start < end && !isLetter(text, start)) start++;
  if (start === end) return span;
  while (!isLetter(text, end - 1)) end--;
  while (isLetter(text, start - 1)) start--;
  while (isLetter(text, end)) end++;
  return { start, end };
}

/**
 * Without white space at its ends. It may be empty then.
 * @param {Text} text
 * @param {Span} span
 */
export function trimmed({ shadow }, { start, end }, front = /\s/, back = front) {
  while (start < end && front.test(shadow[start])) start++;
  while (start < end && back.test(shadow[end - 1])) end--;
  return { start, end };
}

/**
 * As a person means it: whole words with their section sign, brackets in pairs, and no stray comma.
 * @param {Text} text
 * @param {Span} span
 * @returns {Span}
 */
export function snapped(text, span) {
  const { shadow } = text;
  let { start, end } = trimmed(text, span, /[\s,;:.)\]]/, /[\s,;:([]/);
  if (start === end) return trimmed(text, span);
  if (isLetter(text, start)) start = text.wordAfter(start)?.start ?? start;
  if (isLetter(text, end - 1)) end = text.wordBefore(end)?.end ?? end;
  if (/\d/.test(shadow[start])) start -= /§+\s?$/.exec(shadow.slice(Math.max(0, start - 3), start))?.[0].length ?? 0;
  for (const [opening, closing] of PAIRS) {
    const inside = shadow.slice(start, end);
    const unclosed = inside.split(opening).length - inside.split(closing).length;
    if (unclosed > 0 && shadow[start] === opening && end - start > 1) start++;
    else if (unclosed > 0 && shadow[end] === closing) end++;
    else if (unclosed < 0 && shadow[end - 1] === closing && end - start > 1) end--;
    else if (unclosed < 0 && shadow[start - 1] === opening) start--;
  }
  return { start, end };
}
