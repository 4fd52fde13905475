/**
 * What a label or "remove" does to the place in hand. An annotator's editor and adjudication share it.
 *
 * @import { Label } from "../protocol.js"
 * @import { Labelled, Link } from "./marks.js"
 * @import { SpanPage } from "./page.js"
 *
 * @typedef {object} Acts
 * @property {(span: Labelled, former?: Labelled) => void} setSpan
 * @property {(link: Link, former?: Link) => void} setLink
 * @property {(mark: Labelled | Link) => void} remove
 */
import { h, hint, notice } from "../../dom.js";
import { t } from "../../i18n.js";
import { snapped } from "./extents.js";

export class Changing {
  /** A link that waits for its target. @type {{source: Labelled, label: Label} | null} */
  begun = null;

  /** @param {SpanPage} page @param {Acts} acts */
  constructor(page, acts) {
    this.page = page;
    this.acts = acts;
    const { cursor, workspace } = page;
    cursor.resize = ({ start, end }) => {
      const { held } = cursor;
      if (held && (start !== held.start || end !== held.end)) acts.setSpan({ start, end, label: held.label }, held);
    };
    page.onTap = (spans) => {
      const source = this.begun && page.marks.equal(this.begun.source);
      const target = source && spans.find((span) => span !== source);
      if (target && this.begun) this.#finishLink(target, this.begun.label);
      return Boolean(target);
    };
    if (page.list) page.list.remove = (link) => acts.remove(link);
    const remove = () => {
      const mark = page.link ?? page.spanHere;
      if (!mark) hint(t("Take a span in hand first: click on it, or press Enter."));
      else if (this.#inSight()) acts.remove(mark);
    };
    workspace.keys.add(["0", "Backspace", "Delete"], t("Remove the span or link in hand"), remove, {
      button: "#remove-mark",
    });
    workspace.keys.add(["+"], t("Select the span's words, to put another label on them"), () => {
      const span = page.spanHere;
      if (span) cursor.place(cursor.offset, { start: span.start, end: span.end }, null);
    });
    workspace.keys.add(["Esc"], t("Let go"), () => {
      if (this.begun) this.#begin(null);
      else cursor.moveTo(cursor.offset, { reveal: false });
    });
  }

  #inSight() {
    const { view, offset, span } = this.page.cursor;
    if ([offset, span.start, span.end - 1].some((at) => view.isInView(at))) return true;
    view.reveal(offset);
    hint(t("Nothing was changed, as the selection was out of sight. Here it is."));
    return false;
  }

  /** @param {Label} label */
  give(label) {
    if (!this.#inSight()) return;
    const { held, selection, word, text } = this.page.cursor;
    if (label.role) return this.#giveToLink(label);
    const { start, end } = selection ?? held ?? snapped(text, word);
    if (start < end) this.acts.setSpan({ start, end, label: label.id }, held ?? undefined);
  }

  /** @param {Label} label */
  #giveToLink(label) {
    const { link, spanHere, marks } = this.page;
    const source = this.begun && marks.equal(this.begun.source);
    if (link && !source && link.label !== label.id) this.acts.setLink({ ...link, label: label.id }, link);
    else if (!spanHere) hint(t("Take a span in hand first: click on it, or press Enter."));
    else if (source && spanHere !== source) this.#finishLink(spanHere, label);
    else this.#begin({ source: spanHere, label });
  }

  /** @param {Changing["begun"]} begun */
  #begin(begun) {
    this.begun = begun;
    this.page.workspace.view.scroller.classList.toggle("linking", Boolean(begun));
    if (!begun) return notice("link");
    const values = { label: begun.label.title, quote: this.page.quote(begun.source, 40) };
    const words = t("“{quote}” {label} …: click on the target, or go there and give the label again.", values);
    notice("link", "", words, h("button", { onclick: () => this.#begin(null) }, t("Cancel")));
  }

  /** @param {Labelled} target @param {Label} label */
  #finishLink(target, label) {
    const source = this.begun && this.page.marks.equal(this.begun.source);
    this.#begin(null);
    this.page.take(target, target.start, false);
    if (source) this.acts.setLink({ source, target, label: label.id });
  }
}
