/**
 * What the pages for labels share: one sentence a line, and a band in the margin for each label.
 *
 * @import { Label, Mark, Marked, Page, PageData, Sentence, Suggestion } from "../protocol.js"
 */
import { h, hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { firstIndex } from "../../text/sorted.js";
import { bySentence } from "../../text/workspace.js";

const LANE = 9; // pixels
const MAX_LANES = 12;

/** A multi-label layer gives each label a lane of its own. @param {PageData} data */
const marginFor = ({ kind, labels }) => LANE * (kind === "multi" ? Math.min(labels.length, MAX_LANES) : 1) + 4;

/**
 * @param {string} colour
 * @param {number} left
 * @param {number} width
 */
export function band(colour, left, width, className = "") {
  return h("span", {
    className: `band ${className}`,
    "--left": `${left}px`,
    "--width": `${width}px`,
    "--colour": colour,
  });
}

/** Labels by name beside a sentence, so that colour is never the only sign. @param {Pick<Label, "title" | "colour">[]} labels */
export function names(labels) {
  const lines = labels.map(({ title, colour }) => h("span", { title, "--colour": colour }, title));
  return h("span", { className: "names" }, ...lines);
}

/** @param {Set<number>} one @param {Set<number>} other */
export const sameSet = (one, other) => one.size === other.size && [...one].every((label) => other.has(label));

/** @implements {Page} */
export class LabelPage {
  /** @param {PageData} data @param {Sentence[]} sentences */
  constructor(data, sentences = data.sentences ?? [[0, [...data.text].length, true]], margin = marginFor(data)) {
    this.workspace = bySentence(data, sentences, margin);
    this.text = this.workspace.text;
    this.cursor = this.workspace.cursor;
    this.sentences = sentences;
    this.labels = data.labels;
    this.multi = data.kind === "multi";
  }

  get position() {
    return this.cursor.offset;
  }

  /** @param {Marked} marked */
  positionOf({ start }) {
    return this.sentences[this.indexAt(start)]?.[0] ?? start;
  }

  /** @param {number} position */
  goTo(position) {
    this.cursor.moveTo(position);
  }

  /** @param {number} offset */
  indexAt(offset) {
    return firstIndex(this.sentences, (sentence) => sentence[1] > offset);
  }

  /** Whether the selection can take a label. If not, this says why. */
  inScope() {
    if (!this.cursor.selected.length) hint(t("This sentence is outside the layer's scope, so it takes no label."));
    return this.cursor.selected.length > 0;
  }

  /** The label ids of each sentence: those on more than half of its words. @param {(Mark | Suggestion)[]} marks */
  carriedBy(marks) {
    const { text, sentences } = this;
    /** @type {Set<number>[]} */
    const labels = sentences.map(() => new Set());
    const covered = new Map(); // "sentence label" -> words
    const reached = new Map(); // label -> the end of its last mark, since marks may overlap
    for (const [markStart, end, label] of marks.toSorted((a, b) => a[0] - b[0])) {
      const start = Math.max(markStart, reached.get(label) ?? 0);
      reached.set(label, Math.max(start, end));
      for (let at = this.indexAt(start); start < end && sentences[at]?.[0] < end; at++) {
        const [from, to] = sentences[at];
        if (start > from || end < to) {
          const words =
            (covered.get(`${at} ${label}`) ?? 0) + text.countWords(Math.max(start, from), Math.min(end, to));
          covered.set(`${at} ${label}`, words);
          if (2 * words <= text.countWords(from, to)) continue;
        }
        labels[at].add(label);
      }
    }
    return labels;
  }

  /**
   * One sheet's bands beside a sentence, with the names where they change and at the cursor.
   * @param {HTMLElement} element
   * @param {number} index
   * @param {Set<number>[]} carried
   * @param {Set<number>} [suggested]
   */
  drawSheet(element, index, carried, suggested) {
    const [mine, before] = [carried[index], carried[index - 1] ?? new Set()];
    const labels = this.labels.filter(({ id }) => mine.has(id));
    for (const label of labels) {
      const lane = this.multi ? this.labels.indexOf(label) % MAX_LANES : 0;
      const classes = [!before.has(label.id) && "first", suggested?.has(label.id) && "suggested"];
      element.append(band(label.colour, lane * LANE, LANE - 3, classes.filter(Boolean).join(" ")));
    }
    if (mine.size && (!sameSet(mine, before) || index === this.cursor.index)) element.append(names(labels));
  }
}
