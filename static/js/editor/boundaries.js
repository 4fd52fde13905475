/** Marking where sentences end. */
import { hint } from "../dom.js";
import { t } from "../i18n.js";
import { endSign, LOOK_BACK, onLastWord } from "../text/ends.js";
import { between, firstIndex } from "../text/sorted.js";

export class Boundaries {
  kind = "boundary";
  ends = [];
  suggested = [];
  /** [offset, the model's probability], ascending. */
  doubts = [];

  constructor(workspace, edit) {
    const { view, cursor, keys, strip, text } = workspace;
    Object.assign(this, { text, cursor, edit });
    view.decorators.push((start, end) => this.#draw(start - LOOK_BACK, end));
    strip.layers.push(() => [
      { colour: "--accent", side: "left", faint: true, places: this.ends.map((end) => [end]) },
      { colour: "--warn", side: "right", places: this.doubts.map(([offset]) => [offset]) },
    ]);
    cursor.boundaries = () => this.ends;
    cursor.onPick = () => this.#toggle();
    keys.add(["Space", "Enter"], t("End or un-end a sentence after this word"), () => cursor.fetch() || this.#toggle());
  }

  load(state) {
    this.ends = state.marks.map((mark) => mark[1]);
    this.suggested = state.suggestions.map((mark) => mark[1]);
    this.doubts = state.doubts.map((mark) => [mark[1], mark[3]]);
  }

  apply({ end, on }) {
    const index = firstIndex(this.ends, (offset) => offset >= end);
    this.ends.splice(index, Number(this.ends[index] === end), ...(on ? [end] : []));
  }

  /** Where the cursor goes for each doubtful place. */
  get doubtfulPlaces() {
    return this.doubts.map(([offset]) => offset - 1);
  }

  #at(offset) {
    const has = (list) => between(list, offset, offset).length > 0;
    return {
      on: has(this.ends),
      suggested: has(this.suggested),
      doubt: between(this.doubts, offset, offset, (one) => one[0])[0],
    };
  }

  describe() {
    const { on, suggested, doubt } = this.#at(this.cursor.span.end);
    const mark = on
      ? suggested
        ? t("Sentence ends, as suggested.")
        : t("Sentence ends.")
      : suggested
        ? t("Suggested end removed.")
        : "";
    if (!doubt) return mark;
    return `${mark} ${t("Doubtful: the model is {percent}% sure of an end here.", { percent: Math.round(doubt[1] * 100) })}`;
  }

  #draw(start, end) {
    const doubtful = between(this.doubts, start, end, (one) => one[0]).map(([offset]) => offset);
    const offsets = new Set([...between(this.ends, start, end), ...between(this.suggested, start, end), ...doubtful]);
    return [...offsets].flatMap((offset) => {
      const { on, suggested, doubt } = this.#at(offset);
      const kind = on ? (suggested ? "suggested" : "own") : suggested ? "removed" : "possible";
      const sign = endSign(this.text, offset, kind);
      // A place that the person has changed is in doubt no more.
      return doubt && on === suggested ? [sign, onLastWord(this.text, offset, "doubtful")] : [sign];
    });
  }

  #toggle() {
    const { end } = this.cursor.span;
    if (!this.text.wordAfter(end)) return hint(t("The last sentence ends with the text, so it needs no mark."));
    const change = { kind: this.kind, start: end, end, on: !this.#at(end).on };
    this.edit([change], [{ ...change, on: !change.on }]);
  }
}
