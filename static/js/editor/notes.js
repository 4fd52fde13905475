/** Notes and questions on sentences. */
import { $, h } from "../dom.js";
import { t } from "../i18n.js";

const REACH = 300; // characters on each side of the cursor

export class Notes {
  kind = "note";
  #notes = new Map(); // by start

  constructor(workspace, edit) {
    Object.assign(this, { workspace, edit });
    const spans = () => [...this.#notes.values()];
    workspace.view.decorators.push((start, end) =>
      spans()
        .filter((note) => note.start < end && note.end > start)
        .map((note) => ({ start: note.start, end: note.end, className: "noted" })),
    );
    workspace.strip.layers.push(() => ({
      colour: "--good",
      side: "right",
      places: spans().map((note) => [note.start]),
    }));
    workspace.keys.add(["n"], t("Write a note or question on this sentence"), () => this.#write(), { button: "#note" });
    // On submit and not on close, which comes a moment later: a reload in between would lose the note.
    $("#note-dialog form").addEventListener("submit", (event) => this.#save(event.submitter.value));
    $("#note-dialog").addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("#note-dialog [value=save]").click();
    });
  }

  load(state) {
    this.#notes = new Map(state.notes.map((note) => [note.start, note]));
    this.#list();
  }

  apply({ start, end, text, wrong_split }) {
    if (text || wrong_split) this.#notes.set(start, { start, end, text, wrong_split });
    else this.#notes.delete(start);
    this.#list();
  }

  at(offset) {
    return [...this.#notes.values()].find((note) => note.start <= offset && offset < note.end);
  }

  #list() {
    const notes = [...this.#notes.values()].sort((a, b) => a.start - b.start);
    const items = notes.map((note) => this.workspace.listItem(note.start, "", note.text || t("Wrong split")));
    $("#notes ul").replaceChildren(
      ...(items.length ? items : [h("li", { className: "muted" }, t("Press n to write a note."))]),
    );
  }

  #write() {
    const { cursor, sentences, text, view } = this.workspace;
    // Where no end is marked yet, the "sentence" is the rest of the text, and would swallow the next note.
    const [whole, paragraph] = [cursor.sentence, view.paragraphAt(cursor.offset)];
    const reach = sentences ? Infinity : REACH;
    const sentence = {
      start: Math.max(whole.start, paragraph.start, cursor.offset - reach),
      end: Math.min(whole.end, paragraph.end, cursor.span.end + reach),
    };
    this.before = this.at(cursor.offset) ??
      this.#notes.get(sentence.start) ?? { ...sentence, text: "", wrong_split: false };
    const { elements } = $("#note-dialog form");
    [elements.text.value, elements.wrong_split.checked] = [this.before.text, this.before.wrong_split];
    $("#note-dialog blockquote").textContent = text.quote(this.before.start, this.before.end, 240);
    $("#note-dialog").showModal();
  }

  #save(button) {
    if (!button) return;
    const { elements } = $("#note-dialog form");
    const before = { kind: this.kind, ...this.before };
    const keep = button === "save";
    // The server takes neither NUL nor half a surrogate pair.
    const text = keep ? elements.text.value.replace(/[\0\p{Surrogate}]/gu, "").trim() : "";
    // Even on a sheet that was closed meanwhile: the queue keeps what was typed.
    this.edit([{ ...before, text, wrong_split: keep && elements.wrong_split.checked }], [before], { always: true });
  }
}
