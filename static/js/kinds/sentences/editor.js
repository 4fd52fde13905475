/**
 * Marking where sentences end.
 *
 * @import { Change, Edit, Editing, EditorData, SheetState, Suggestion } from "../protocol.js"
 */
import { hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { between, firstIndex } from "../../text/sorted.js";
import { BoundaryPage, LOOK_BACK } from "./page.js";

/** @implements {Editing} */
export default class BoundaryEditor extends BoundaryPage {
  /** @type {number[]} */
  #suggested = [];
  /** @type {Suggestion[]} */
  #doubts = [];

  /** @param {EditorData} data @param {Edit} edit */
  constructor(data, edit) {
    super(data);
    this.edit = edit;
    const { view, cursor, keys, strip } = this.workspace;
    view.decorators.push((start, end) => this.#draw(start - LOOK_BACK, end));
    this.showEndsOnStrip();
    strip.layers.push(() => ({ colour: "--warn", side: "right", places: this.#doubts.map(([, end]) => [end]) }));
    cursor.onPick = () => this.#toggle();
    keys.add(["Space", "Enter"], t("End or un-end a sentence after this word"), () => cursor.fetch() || this.#toggle());
  }

  /** @param {SheetState} state */
  load({ marks, suggestions, doubts }) {
    this.ends = marks.map((mark) => mark[1]);
    this.#suggested = suggestions.map((mark) => mark[1]);
    this.#doubts = doubts;
  }

  /** @param {Change} change */
  inverse({ kind, start, end }) {
    return [{ kind, start, end, on: this.#at(end).on }];
  }

  /** @param {Change} change */
  apply({ end, on }) {
    const index = firstIndex(this.ends, (offset) => offset >= end);
    this.ends.splice(index, Number(this.ends[index] === end), ...(on ? [end] : []));
    return { start: end - LOOK_BACK, end: end + LOOK_BACK };
  }

  /** @param {Change} change */
  tell({ end, on }) {
    const quote = this.text.quote(Math.max(0, end - 60), end);
    return on ? t("sentence ends after: {quote}", { quote }) : t("no sentence end after: {quote}", { quote });
  }

  describe(changed = false) {
    const { on, suggested, doubt } = this.#at(this.cursor.span.end);
    const ends = suggested ? t("Sentence ends, as suggested.") : t("Sentence ends.");
    const goesOn = suggested ? t("Suggested end removed.") : changed ? t("No sentence end.") : "";
    const mark = on ? ends : goesOn;
    if (!doubt) return mark;
    const percent = Math.round(doubt[3] * 100);
    return `${mark} ${t("Doubtful: the model is {percent}% sure of an end here.", { percent })}`;
  }

  /** @param {number} offset */
  #at(offset) {
    return {
      on: between(this.ends, offset, offset).length > 0,
      suggested: between(this.#suggested, offset, offset).length > 0,
      doubt: between(this.#doubts, offset, offset, (one) => one[1]).at(0),
    };
  }

  /** @param {number} start @param {number} end */
  #draw(start, end) {
    const doubtful = between(this.#doubts, start, end, (one) => one[1]).map((one) => one[1]);
    const offsets = new Set([...between(this.ends, start, end), ...between(this.#suggested, start, end), ...doubtful]);
    return [...offsets].flatMap((offset) => {
      const { on, suggested, doubt } = this.#at(offset);
      const shape = on ? (suggested ? "suggested" : "own") : suggested ? "removed" : "possible";
      const sign = this.sign(offset, `end ${shape}`);
      // A place that the person has changed is in doubt no more.
      return doubt && on === suggested ? [sign, this.onLastWord(offset, "doubtful")] : [sign];
    });
  }

  #toggle() {
    const { end } = this.cursor.span;
    if (!this.text.wordAfter(end)) return hint(t("The last sentence ends with the text, so it needs no mark."));
    this.edit([{ kind: "boundary", start: end, end, on: !this.#at(end).on }]);
  }
}
