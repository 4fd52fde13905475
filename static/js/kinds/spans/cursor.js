/**
 * The place in hand: a word, some selected words, or a span.
 *
 * @import { Keys } from "../../text/keys.js"
 * @import { TextView } from "../../text/view.js"
 * @import { Span } from "../../text/words.js"
 * @import { Labelled } from "./marks.js"
 */
import { hint, say } from "../../dom.js";
import { t } from "../../i18n.js";
import { Cursor } from "../../text/cursor.js";
import { snapped, trimmed } from "./extents.js";

const WORDS_IN_TWO_LINES = 80; // at most

export class SpanCursor extends Cursor {
  /** @type {Span | null} */
  selection = null;
  /** @type {Labelled | null} */
  held = null;
  /** Gives the span in hand other ends. Null where spans cannot be changed. @type {((to: Span) => void) | null} */
  resize = null;
  #movesStart = false;

  /** @param {TextView} view @param {Keys} keys */
  constructor(view, keys) {
    super(view);
    this.word = super.span;
    view.decorators.push(() => {
      if (this.selection) return [{ ...this.selection, className: "selection" }];
      return this.held ? [] : [{ ...this.word, className: "cursor" }];
    });
    /** @type {(names: string[], description: string, run: (direction: 1 | -1) => void) => void} */
    const pair = (names, description, run) =>
      keys.add(names, description, (name) => this.fetch() || run(name === names[0] ? -1 : 1), { repeats: true });
    pair(["←", "→"], t("Previous or next word"), (way) => this.#go(this.#wordBeside(this.span, way)));
    pair(["↑", "↓"], t("Previous or next line"), (way) => this.#go(this.#wordInNextLine(way)));
    pair(["Shift+←", "Shift+→"], t("Select by words (or drag), or move an end of the span in hand"), (way) =>
      this.#stretch(way, (edge) => this.#wordBeside(edge, way)),
    );
    pair(["Shift+↑", "Shift+↓"], t("The same by lines"), (way) => this.#stretch(way, () => this.#wordInNextLine(way)));
    pair(["Ctrl+Shift+←", "Ctrl+Shift+→"], t("The same by characters (or drag with Alt)"), (way) => this.#nudge(way));
    keys.add(["Space"], t("Turn to the other end"), () => this.#turn());
  }

  get span() {
    return this.selection ?? this.held ?? this.word;
  }

  get offset() {
    return this.word.start;
  }

  /**
   * @param {number} offset where the cursor itself stands
   * @param {Span | null} selection
   * @param {Labelled | null} held
   */
  place(offset, selection, held, reveal = false) {
    const shown = [this.span, this.held ?? this.span];
    const before = { start: Math.min(shown[0].start, shown[1].start), end: Math.max(shown[0].end, shown[1].end) };
    if (held !== this.held || !(selection || held)) this.#movesStart = false;
    this.word = this.text.wordAfter(offset) ?? this.text.wordBefore(offset) ?? this.word;
    [this.selection, this.held] = [selection, held];
    this.moved(before, reveal);
  }

  /** @param {number} offset */
  moveTo(offset, { reveal = true } = {}) {
    this.place(offset, null, null, reveal);
  }

  /** @param {Span | null} word */
  #go(word) {
    if (word) this.moveTo(word.start);
  }

  /** @param {Span} span @param {1 | -1} direction */
  #wordBeside({ start, end }, direction) {
    return direction > 0 ? this.text.wordAfter(end) : this.text.wordBefore(start);
  }

  /** @param {1 | -1} direction */
  #wordInNextLine(direction) {
    const boxOf = (/** @type {Span} */ { start }) => this.view.boxes(start, start + 1)[0] ?? new DOMRect();
    const here = boxOf(this.word);
    /** @type {{word: Span, top: number, distance: number} | undefined} */
    let best;
    let word = this.#wordBeside(this.word, direction);
    for (let steps = 0; word && steps < WORDS_IN_TWO_LINES; steps++, word = this.#wordBeside(word, direction)) {
      const { top, left } = boxOf(word);
      if (Math.abs(top - here.top) < here.height / 2) continue;
      if (best && Math.abs(top - best.top) > here.height / 2) break;
      const distance = Math.abs(left - here.left);
      if (!best || distance < best.distance) best = { word, top, distance };
    }
    return best?.word ?? null;
  }

  /** The first or the last word of what is in hand. @param {boolean} first */
  #edge(first) {
    return (first ? this.text.wordAfter(this.span.start) : this.text.wordBefore(this.span.end)) ?? this.word;
  }

  #turn() {
    this.#movesStart = !this.#movesStart;
    this.place(this.#edge(this.#movesStart).start, this.selection, this.held, true);
    hint(
      this.#movesStart ? t("Shift and the arrow keys move the start.") : t("Shift and the arrow keys move the end."),
    );
  }

  /** @param {1 | -1} direction @param {(edge: Span) => Span | null} find the word that the moving end goes to */
  #stretch(direction, find) {
    if (!this.selection && !this.held) this.#movesStart = direction < 0;
    const [{ start, end }, fixed] = [this.span, this.#edge(!this.#movesStart)];
    this.word = this.#edge(this.#movesStart);
    const word = find(this.word);
    if (!word) return;
    const passes = this.#movesStart ? word.start > fixed.start : word.start < fixed.start;
    if (passes && this.held) return;
    if (passes) this.#movesStart = !this.#movesStart;
    const wanted = snapped(this.text, { start: Math.min(word.start, fixed.start), end: Math.max(word.end, fixed.end) });
    const keeps = !passes && (this.selection || this.held);
    this.#change(keeps ? { ...wanted, ...(this.#movesStart ? { end } : { start }) } : wanted, word.start);
  }

  /** @param {1 | -1} direction */
  #nudge(direction) {
    let { start, end } = this.span;
    do {
      if (this.#movesStart) start += direction;
      else end += direction;
    } while (/\s/.test(this.text.shadow[this.#movesStart ? start : end - 1] ?? ""));
    if (start < 0 || end > this.text.length || start >= end) return;
    this.#change(trimmed(this.text, { start, end }), this.#movesStart ? start : end - 1);
  }

  /** @param {Span} span @param {number} offset */
  #change(span, offset) {
    if (!this.held || !this.resize) return this.place(offset, span, null, true);
    this.place(offset, null, this.held, true);
    this.resize(span);
  }

  speak() {
    if (!this.selection && !this.held) super.speak();
    else say(`${this.text.quote(this.span.start, this.span.end, 2000)}. ${this.describe()}`);
  }
}
