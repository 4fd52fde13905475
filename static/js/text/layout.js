/**
 * How a text is set: which line breaks are only a PDF's wrapping, where paragraphs lie, and what is a heading.
 * This is display only. Offsets never change.
 *
 * @typedef {{start: number, end: number, className: string}} Paragraph
 */

const LONGEST_PARAGRAPH = 4000; // a mark repaints one paragraph, so none may be huge
const LIST_ITEM =
  /^\s*(?:\(?\d+[a-z]?[.)](?:\s|$)|\(?[a-z]{1,2}\)\s|[-–•*]|\d+$|[IVX]+\.(?:\s|$)|\d+\.\d[\d.]*\s+\p{Lu})/u;
const CLOSED_LINE = /(?:\p{Ll}{4}|[)“"]|\p{Lu}{2})[.:;?!]["“)]?\s*$/u;
const DIVISION = "Buch|Teil|Abschnitt|Kapitel|Anlage|Anhang";
/** @type {[level: number, pattern: RegExp][]} */
const HEADINGS = [
  [1, /^(?:Tenor|Tatbestand|(?:Entscheidungsg|G)ründe|Leits[aä]tze?|Präambel|Sachverhalt):?$/],
  [1, new RegExp(`^(?:(?:${DIVISION}) [\\dIVX]|\\p{Lu}\\p{Ll}+te[rs] (?:${DIVISION})\\b)`, "u")],
  [2, /^(?:(?:Untert|T)itel \d|(?:[A-H]|[IVX]+[a-z]?)\.(?:$| \p{Lu}[^.]*$))/u],
  [3, /^(?:§+|Art\.?|Artikel)\s*\d+[a-z]?(?:$|\s+(?!Abs|Nr|Satz)[\p{Lu}(].*[^.,;]$)/u],
  [3, /^\d+(?:\.\d+)*\.?\s+\p{Lu}[^.,;:]{2,60}$/u],
];

/** @param {string} line */
function headingLevel(line) {
  return line.length <= 160 ? HEADINGS.find(([, pattern]) => pattern.test(line.trim()))?.[0] : undefined;
}

/** The usual length of a full line, if the text was wrapped to a width. @param {string[]} lines */
function wrapWidth(lines) {
  const lengths = Uint32Array.from(lines.filter(Boolean), (line) => line.length).sort();
  const [usual, longest] = [0.85, 0.98].map((share) => lengths[Math.floor(share * lengths.length)]);
  return lengths.length >= 8 && usual >= 50 && usual <= 160 && longest <= 1.3 * usual ? usual : Infinity;
}

/**
 * The stretches between the line breaks that mean something.
 * @returns {Paragraph[]}
 * @param {string} shadow
 * @param {boolean} keepLines
 */
export function sourceParagraphs(shadow, keepLines) {
  const lines = shadow.split("\n");
  const width = keepLines ? Infinity : wrapWidth(lines);
  /** @type {Paragraph[]} */
  const paragraphs = [];
  let [start, offset, className] = [0, 0, ""];
  lines.forEach((line, index) => {
    const next = lines[index + 1];
    const nextWord = next?.indexOf(" ") ?? 0;
    const wrapped =
      next?.trim() &&
      line.length + (nextWord < 0 ? next.length : nextWord) > 0.82 * width &&
      !LIST_ITEM.test(next) &&
      !CLOSED_LINE.test(line.slice(-12)) &&
      !(start === offset && headingLevel(line));
    offset += line.length + 1;
    if (wrapped) return;
    if (line.trim()) paragraphs.push({ start, end: offset - 1, className });
    className = line.trim() ? "" : "after-blank";
    start = offset;
  });
  return paragraphs;
}

/**
 * The same paragraphs with the huge ones in parts, cut after a full stop where there is one.
 * @param {string} shadow
 * @param {Paragraph[]} paragraphs
 */
export function bounded(shadow, paragraphs) {
  return paragraphs.flatMap(({ start, end, className }) => {
    const parts = [];
    while (end - start > LONGEST_PARAGRAPH) {
      const stretch = shadow.slice(start, start + LONGEST_PARAGRAPH);
      const cut = [stretch.lastIndexOf(". ") + 2, stretch.lastIndexOf(" ") + 1].find((at) => at > 1000);
      const next = start + (cut ?? LONGEST_PARAGRAPH);
      parts.push({ start, end: next, className });
      start = next;
      className = "goes-on";
    }
    return [...parts, { start, end, className }];
  });
}

/**
 * [start, end, level] of each paragraph that looks like a heading.
 * @param {string} shadow
 * @param {Paragraph[]} paragraphs
 */
export function guessOutline(shadow, paragraphs) {
  return paragraphs
    .map(({ start, end }) => [start, end, (end - start <= 160 && headingLevel(shadow.slice(start, end))) || 0])
    .filter(([, , level]) => level);
}
