/**
 * Notes and questions on sentences.
 *
 * @import { Change, Edit, Note, SheetState } from "../kinds/protocol.js"
 * @import { Workspace } from "../text/workspace.js"
 */
import { $, askBeforeDropping, h } from "../dom.js";
import { t } from "../i18n.js";

const REACH = 300; // characters on each side of the cursor

export class Notes {
  kind = "note";
  /** By start. @type {Map<number, Note>} */
  #notes = new Map();
  /** The one in the dialog, as it was. @type {Note} */
  #before = { start: 0, end: 0, text: "", wrong_split: false };
  #dialog = $("#note-dialog", HTMLDialogElement);
  #text = $("#note-dialog [name=text]", HTMLTextAreaElement);
  /** Only some kinds offer it. @type {HTMLInputElement | null} */
  #wrongSplit = document.querySelector("#note-dialog [name=wrong_split]");

  /** @param {Workspace} workspace @param {Edit} edit */
  constructor(workspace, edit) {
    this.workspace = workspace;
    this.edit = edit;
    workspace.view.decorators.push((start, end) =>
      this.#sorted
        .filter((note) => note.start < end && note.end > start)
        .map((note) => ({ start: note.start, end: note.end, className: "noted" })),
    );
    workspace.strip.layers.push(() => ({
      colour: "--good",
      side: "right",
      places: this.#sorted.map((note) => [note.start]),
    }));
    workspace.keys.add(["n"], t("Write a note or question on this sentence"), () => this.#write(), { button: "#note" });
    // On submit and not on close, which comes a moment later: a reload in between would lose the note.
    this.#dialog.addEventListener("submit", (event) => this.#save(event.submitter?.getAttribute("value")));
    this.#dialog.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("#note-dialog [value=save]").click();
    });
    askBeforeDropping(this.#dialog, () => {
      const { text, wrong_split } = this.#typed;
      return text !== this.#before.text || wrong_split !== this.#before.wrong_split;
    });
  }

  get #sorted() {
    return [...this.#notes.values()].sort((a, b) => a.start - b.start);
  }

  get #typed() {
    // The server takes neither NUL nor half a surrogate pair.
    const text = this.#text.value.replace(/[\0\p{Surrogate}]/gu, "").trim();
    return { text, wrong_split: this.#wrongSplit?.checked ?? false };
  }

  /** The note at the cursor. One whose sentence has been split belongs to the first half. */
  get inHand() {
    if (!this.#notes.size) return undefined;
    const { offset, sentence } = this.workspace.cursor;
    // A note may begin on the sign before its sentence, so its first word counts.
    const isHere = (/** @type {Note} */ note) => this.workspace.text.countWords(note.start, sentence.start) === 0;
    return this.#sorted.findLast((note) => note.start <= offset && offset < note.end && isHere(note));
  }

  /** @param {SheetState} state */
  load(state) {
    this.#notes = new Map(state.notes.map((note) => [note.start, note]));
    this.#list();
  }

  /** @param {Change} change */
  inverse({ start, end }) {
    return [{ kind: this.kind, start, end, text: "", wrong_split: false, ...this.#notes.get(start) }];
  }

  /** @param {Change} change */
  apply({ start, end, text = "", wrong_split = false }) {
    if (text || wrong_split) this.#notes.set(start, { start, end, text, wrong_split });
    else this.#notes.delete(start);
    this.#list();
    return { start, end };
  }

  /** @param {Change} change */
  tell({ start, end, text = "" }) {
    return t("note “{note}” on: {quote}", { note: text, quote: this.workspace.text.quote(start, end) });
  }

  #list() {
    const items = this.#sorted.map((note) => this.workspace.listItem(note.start, "", note.text || t("Wrong split")));
    $("#notes ul").replaceChildren(
      ...(items.length ? items : [h("li", { className: "muted" }, t("Press n to write a note."))]),
    );
  }

  #write() {
    const { cursor, sentences, text, view } = this.workspace;
    const selected = view.selection();
    if (selected && view.isInView(selected.start)) cursor.pointAt(selected.start);
    else cursor.fetch();
    // Where no end is marked yet, the "sentence" is the rest of the text, and would swallow the next note.
    const [whole, paragraph] = [cursor.sentence, view.paragraphAt(cursor.offset)];
    const reach = sentences ? Infinity : REACH;
    const start = Math.max(whole.start, paragraph.start, cursor.offset - reach);
    const end = Math.min(whole.end, paragraph.end, cursor.span.end + reach);
    this.#before = this.inHand ?? this.#notes.get(start) ?? { start, end, text: "", wrong_split: false };
    this.#text.value = this.#before.text;
    if (this.#wrongSplit) this.#wrongSplit.checked = this.#before.wrong_split;
    $("#note-dialog blockquote").textContent = text.quote(this.#before.start, this.#before.end, 240);
    this.#dialog.showModal();
  }

  /** @param {string | null | undefined} button */
  #save(button) {
    if (!button) return;
    const content = button === "save" ? this.#typed : { text: "", wrong_split: false };
    this.edit([{ kind: this.kind, start: this.#before.start, end: this.#before.end, ...content }]);
  }
}
