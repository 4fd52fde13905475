/** Drawing labels as bands in the margin, and reading them off marks. */
import { h } from "../dom.js";
import { firstIndex } from "./sorted.js";

export function band(colour, left, width, className = "") {
  const place = { "--left": `${left}px`, "--width": `${width}px`, "--colour": colour };
  return h("span", { className: `band ${className}`, ...place });
}

/** Labels by name beside a sentence, so that colour is never the only sign. */
export function names(labels) {
  const lines = labels.map(({ title, colour }) => h("span", { title, "--colour": colour }, title));
  return h("span", { className: "names" }, ...lines);
}

export const swatch = ({ colour }) => {
  const element = h("span", { className: "swatch" });
  element.style.background = colour;
  return element;
};

/**
 * The label ids of each sentence: those on more than half of its words.
 * @param {number[][]} marks start, end, label; sorted
 */
export function sentenceLabels(text, sentences, marks) {
  const labels = sentences.map(() => new Set());
  const covered = new Map(); // "sentence label" -> words
  const reached = new Map(); // label -> the end of its last mark, since marks may overlap
  for (const [markStart, end, label] of marks) {
    const start = Math.max(markStart, reached.get(label) ?? 0);
    reached.set(label, Math.max(start, end));
    for (let at = firstIndex(sentences, (one) => one[1] > start); start < end && sentences[at]?.[0] < end; at++) {
      const [from, to] = sentences[at];
      if (start > from || end < to) {
        const words = (covered.get(`${at} ${label}`) ?? 0) + text.countWords(Math.max(start, from), Math.min(end, to));
        covered.set(`${at} ${label}`, words);
        if (2 * words <= text.countWords(from, to)) continue;
      }
      labels[at].add(label);
    }
  }
  return labels;
}
