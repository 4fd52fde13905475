/**
 * What the pages for a coding form share: the field in hand, and supporting words in the text.
 *
 * @import { Child } from "../../dom.js"
 * @import { Span } from "../../text/words.js"
 * @import { Marked, Page, PageData } from "../protocol.js"
 * @import { Field } from "./fields.js"
 */
import { $, h } from "../../dom.js";
import { t } from "../../i18n.js";
import { byWord } from "../../text/workspace.js";
import { fieldsOf, hasWords } from "./fields.js";

/** @implements {Page} */
export class FormPage {
  /** The rank of the field in hand. */
  position = 0;
  /** Words that the person has selected, to support an answer. @type {Span | undefined} */
  picked;
  /** Where a selection by keyboard began. @type {Span | undefined} */
  #anchor;

  /** @param {PageData} data */
  constructor(data) {
    this.workspace = byWord(data);
    this.text = this.workspace.text;
    this.fields = fieldsOf(data.labels);
    const { view, strip, keys } = this.workspace;
    /** @param {Field} field */
    const words = (field) => this.supporting(field).filter(hasWords);
    view.decorators.push(() => [
      ...this.fields.flatMap((field) =>
        words(field).map((span) => ({ ...span, className: field === this.field ? "supports in-hand" : "supports" })),
      ),
      ...(this.picked ? [{ ...this.picked, className: "picked" }] : []),
    ]);
    strip.layers.push(() => ({
      colour: "--accent",
      side: "left",
      places: this.fields.flatMap(words).map(({ start, end }) => [start, end]),
    }));
    keys.add(["j"], t("Next field"), () => this.step(1), { repeats: true });
    keys.add(["k"], t("Previous field"), () => this.step(-1), { repeats: true });
  }

  get field() {
    return this.fields[this.position];
  }

  /** The fields that the page shows. */
  get shown() {
    return this.fields;
  }

  /** Where the answers to a field point. @param {Field} _field @returns {Span[]} */
  supporting(_field) {
    return [];
  }

  /** @param {Marked} marked */
  positionOf({ label }) {
    const position = this.fields.findIndex(({ id }) => id === label);
    return position < 0 ? this.position : position;
  }

  /** @param {number} position */
  goTo(position) {
    this.position = position;
    const { view, cursor } = this.workspace;
    const words = this.field && this.supporting(this.field).find(hasWords);
    view.refresh();
    if (words) view.reveal(words.start);
    cursor.onMove();
    cursor.speak();
  }

  /** Returns whether there was a field to go to. @param {1 | -1} direction */
  step(direction) {
    const ranks = this.shown.map((field) => this.fields.indexOf(field));
    const next = direction > 0 ? ranks.find((at) => at > this.position) : ranks.findLast((at) => at < this.position);
    if (next !== undefined) this.goTo(next);
    return next !== undefined;
  }

  /** Words of the text, which lead to their place. @param {Span} span */
  quotation({ start, end }, limit = 110) {
    const onclick = () => this.workspace.goTo(start);
    const words = this.text.quote(start, end, limit);
    return h("button", { type: "button", className: "quotation", lang: $("#text").lang, onclick }, words);
  }

  /** Fill the list of fields with what each has. @param {(field: Field) => Child[]} content */
  list(content) {
    const items = this.shown.map((field) => {
      const onclick = () => this.goTo(this.fields.indexOf(field));
      const title = h("span", { className: "muted" }, field.title);
      return h("li", {}, h("button", { onclick, ariaCurrent: String(field === this.field) }, title, ...content(field)));
    });
    const focused = [...$("#answers").children].findIndex((item) => item.contains(document.activeElement));
    $("#answers").replaceChildren(...items);
    items[focused]?.querySelector("button")?.focus();
  }

  /** Let the person select words, with the pointer or with Shift and the arrows. */
  allowPicking() {
    const { view, keys, cursor } = this.workspace;
    // Not drawn yet: drawing would take away the browser's selection, which may be there to be copied.
    const follow = () => {
      const selected = view.selection();
      const first = selected && (this.text.wordAt(selected.start) ?? this.text.wordAfter(selected.start));
      const last = selected && (this.text.wordAt(selected.end - 1) ?? this.text.wordBefore(selected.end));
      if (first && last && first.start < last.end) this.picked = { start: first.start, end: last.end };
    };
    document.addEventListener("selectionchange", follow);
    document.addEventListener("pointerup", follow);
    view.root.addEventListener("pointerdown", () => this.unpick());
    /** @param {() => Span | null | undefined} next */
    const extend = (next) => () => {
      if (cursor.fetch()) return;
      // The first step takes the word under the cursor, and a plain arrow ends the selection.
      const goesOn =
        this.picked &&
        [this.picked.start, this.picked.end].some((at) => at === cursor.span.start || at === cursor.span.end);
      const anchor = (goesOn && this.#anchor) || cursor.span;
      const word = (goesOn && next()) || cursor.span;
      this.#anchor = anchor;
      this.picked = { start: Math.min(anchor.start, word.start), end: Math.max(anchor.end, word.end) };
      cursor.moveTo(word.start);
      view.refresh();
    };
    const [forward, back] = [() => this.text.wordAfter(cursor.span.end), () => this.text.wordBefore(cursor.span.start)];
    keys.add(["Shift+→"], t("Select words (or drag over them)"), extend(forward), { repeats: true });
    keys.add(["Shift+←"], "", extend(back), { repeats: true });
    keys.add(["Esc"], "", () => this.unpick());
  }

  /** The selected words, once. Those that were scrolled away are not meant any more. */
  takePicked() {
    const { picked, workspace } = this;
    const isMeant = picked && [picked.start, picked.end - 1].some((at) => workspace.view.isInView(at));
    if (workspace.view.selection()) getSelection()?.removeAllRanges();
    this.unpick();
    return isMeant ? picked : undefined;
  }

  unpick() {
    const { picked } = this;
    this.picked = undefined;
    if (picked && document.querySelector("#text .picked")) this.workspace.view.refresh(picked.start, picked.end);
  }
}
