/**
 * A text whose offsets count code points, as the server's do, and its words.
 * `cutBetween` and `isJoiner` repeat segmenters/text/words.py; a test holds the two together.
 *
 * @typedef {{start: number, end: number}} Span
 */
import { firstIndex } from "./sorted.js";

const WORD = /[\p{L}\p{N}]/u;
const SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000"; // Python's
const CHUNK = new RegExp(`[^${SPACE}]+`, "g");
const JOINER = new RegExp(`^(?:\\p{M}[\\u00ad\\p{M}]*|\\u00ad[\\u00ad\\p{M}]*[${SPACE}]*)$`, "u");
const OPENERS = "([{„‚§¶•◦▪‣·";
const STOPS = ".:;?!";
const UNITS = "%‰€$£";
const CLOSERS = `${STOPS + UNITS},)]}“”‘’»`;
const EITHER_WAY = new RegExp(`^([^${SPACE}]*[.:;?!][.:;?!)\\]«»“”"]{0,3}?)(?:[«»“"][(\\[§]*|«[ \\xa0\\u202f]+)$`);
const OPENING_QUOTE = new RegExp(`„|(?<![^${SPACE}(\\[])«|[«»“"][^${SPACE}.,:;?!)\\]«»“”"]`, "y");
const QUOTE_REACH = 2000;

/** @param {string} gap */
export const isJoiner = (gap) => JOINER.test(gap);

/** Where, within the text of a gap, one sentence ends and the next one starts. @param {string} gap */
export function cutIn(gap) {
  const [firstBreak, lastBreak] = [gap.indexOf("\n"), gap.lastIndexOf("\n")];
  let [end, stopped] = [0, false];
  for (const { 0: chunk, index: start } of gap.matchAll(CHUNK)) {
    const signs = [...chunk];
    const [last, chunkEnd] = [signs[signs.length - 1], start + chunk.length];
    if (start === 0) {
      if (chunkEnd === gap.length) {
        end = signs.findIndex((sign) => OPENERS.includes(sign));
        if (end < 0) end = chunkEnd;
        break;
      }
      end = signs.findLastIndex((sign) => !OPENERS.includes(sign)) + 1;
      if (end < chunkEnd) break;
    } else if (chunkEnd === gap.length) {
      break;
    } else if (start < firstBreak && !OPENERS.includes(last)) {
      end = chunkEnd;
    } else if (OPENERS.includes(signs[0]) && (stopped || !STOPS.includes(last)) && start > firstBreak) {
      break;
    } else if (firstBreak >= 0 && firstBreak < start) {
      if (start > lastBreak && !UNITS.includes(signs[0])) break;
      if (!signs.every((sign) => `${CLOSERS}…`.includes(sign))) break;
      end = chunkEnd;
    } else if (CLOSERS.includes(last)) {
      end = chunkEnd;
    }
    stopped ||= signs.some((sign) => STOPS.includes(sign));
  }
  const following = gap.slice(end).search(CHUNK);
  return [end, following < 0 ? gap.length : end + following];
}

/**
 * As `cutIn`, for the gap between two offsets. A quotation mark closes only if a quotation is open.
 * @param {string} text
 * @param {number} left
 * @param {number} right
 */
function cutBetween(text, left, right) {
  const gap = text.slice(left, right) + (right < text.length ? "" : "\n");
  const at = gap.length < 12 ? EITHER_WAY.exec(gap)?.[1].length : undefined;
  if (at === undefined) return cutIn(gap);
  const from = Math.max(0, left - QUOTE_REACH);
  const before = text.slice(from, left + at);
  const last = Math.max(...[...("«»".includes(gap[at]) ? "«»" : '"„“”')].map((sign) => before.lastIndexOf(sign)));
  OPENING_QUOTE.lastIndex = from + last;
  return last >= 0 && OPENING_QUOTE.test(text) ? cutIn(gap) : [at, at];
}

export class Text {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
    /** The offsets of the characters that take two UTF-16 units. @type {number[]} */
    this.wide = [];
    /** The text with a one-unit stand-in for each of those, so that its indices are offsets. */
    this.shadow = source.replace(/[\ud800-\udbff][\udc00-\udfff]/g, (character, index) => {
      this.wide.push(index - this.wide.length);
      return WORD.test(character) ? "\u4e00" : /\p{M}/u.test(character) ? "\u0300" : "\ufffd";
    });
    this.length = this.shadow.length;
  }

  /** An offset as an index into `source`. @param {number} offset */
  unit(offset) {
    return offset + firstIndex(this.wide, (wide) => wide >= offset);
  }

  /** An index into `source` as an offset. @param {number} unit */
  offset(unit) {
    const before = firstIndex(this.wide, (wide) => this.unit(wide) >= unit);
    return unit - before;
  }

  /** @param {number} start @param {number} end */
  slice(start, end) {
    return this.source.slice(this.unit(start), this.unit(end));
  }

  /** @param {number} offset */
  #inWord(offset) {
    return offset >= 0 && offset < this.length && WORD.test(this.shadow[offset]);
  }

  /**
   * The first offset, walking from this one, at which letters end (`word` true) or begin (false).
   * @param {number} offset
   * @param {number} step
   * @param {boolean} word
   */
  #skip(offset, step, word) {
    while (offset >= 0 && offset < this.length && this.#inWord(offset) === word) offset += step;
    return offset;
  }

  /**
   * The written word around a letter. Soft hyphens and combining marks do not part it.
   * @returns {Span}
   * @param {number} offset
   */
  #wordAround(offset) {
    const edge = (/** @type {number} */ step) => {
      for (let at = offset; ; ) {
        const outside = this.#skip(at, step, true);
        at = this.#skip(outside, step, false);
        const gap = step > 0 ? this.shadow.slice(outside, at) : this.shadow.slice(at + 1, outside + 1);
        if (!this.#inWord(at) || !isJoiner(gap)) return outside;
      }
    };
    return { start: edge(-1) + 1, end: edge(1) };
  }

  /** The first word that ends after this offset, or null. @param {number} offset */
  wordAfter(offset) {
    const at = this.#skip(Math.max(offset, 0), 1, false);
    return at < this.length ? this.#wordAround(at) : null;
  }

  /** The last word that starts before this offset, or null. @param {number} offset */
  wordBefore(offset) {
    const at = this.#skip(Math.min(offset, this.length) - 1, -1, false);
    return at >= 0 ? this.#wordAround(at) : null;
  }

  /**
   * The word that a character belongs to: closing signs go with the one before, opening ones with the next.
   * @param {number} offset
   */
  wordAt(offset) {
    const [before, after] = [this.wordBefore(offset + 1), this.wordAfter(offset)];
    if (!before || !after) return before ?? after;
    return offset < before.end || offset < this.cut(before.end).next ? before : after;
  }

  /** For a boundary's stored offset: where its sentence ends, and where the next one starts. @param {number} offset */
  cut(offset) {
    const following = this.#skip(offset, 1, false);
    const [end, next] = cutBetween(this.shadow, offset, following);
    return { end: offset + end, next: Math.min(offset + next, this.length) };
  }

  /**
   * How many words start in a span.
   * @param {number} start
   * @param {number} end
   */
  countWords(start, end) {
    let count = 0;
    for (let at = start; at < end; at++) if (this.#inWord(at) && !this.#inWord(at - 1)) count++;
    return count;
  }

  /**
   * The sentence around a word, given the sorted stored offsets of the boundaries.
   * @returns {Span}
   * @param {Span} word
   * @param {number[]} boundaries
   */
  sentenceAround(word, boundaries) {
    const index = firstIndex(boundaries, (offset) => offset >= word.end);
    const start = index ? this.cut(boundaries[index - 1]).next : this.shadow.search(CHUNK);
    return { start, end: this.cut(boundaries[index] ?? this.wordBefore(this.length)?.end ?? 0).end };
  }

  /**
   * A span on one line, shortened in the middle if it is long.
   * @param {number} start
   * @param {number} end
   */
  quote(start, end, limit = 160) {
    const half = limit >> 1;
    const text = end - start > limit ? `${this.slice(start, start + half)} … ${this.slice(end - half, end)}` : null;
    return (text ?? this.slice(start, end)).replace(/\s+/g, " ");
  }
}
