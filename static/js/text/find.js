/**
 * Find in the document. It spells as the project's search does (annotator/documents/search.py).
 *
 * @import { Span } from "./words.js"
 * @import { Workspace } from "./workspace.js"
 */
import { $, around } from "../dom.js";
import { number, t, tn } from "../i18n.js";
import { between, firstIndex } from "./sorted.js";

const MAX_HITS = 20_000;
const SPELLINGS = [
  ["ä", "ae"],
  ["ö", "oe"],
  ["ü", "ue"],
  ["ß", "ss"],
];

/** @param {string} query */
function patternFor(query) {
  const spell = (/** @type {string} */ part) => {
    const both = SPELLINGS.find((pair) => pair.includes(part));
    return both ? `(?:${both.join("|")})` : part.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  };
  const words = query.normalize("NFC").toLowerCase().trim().split(/\s+/);
  return new RegExp(
    words.map((word) => (word.match(/[aou]e|ss|./gu) ?? []).map(spell).join("\u00ad?")).join("\\s+"),
    "giu",
  );
}

export class Find {
  /** @type {Span[]} */
  hits = [];
  /** @type {Span | undefined} */
  current;
  form = $("#find");
  input = $("#find input", HTMLInputElement);

  /** @param {Workspace} workspace */
  constructor({ view, cursor, keys, strip }) {
    this.view = view;
    this.cursor = cursor;
    this.strip = strip;
    view.decorators.push((start, end) =>
      between(this.hits, start - 400, end, (hit) => hit.start).map((hit) => ({
        ...hit,
        className: hit === this.current ? "hit current" : "hit",
      })),
    );
    strip.layers.push(() => ({ colour: "--ink", side: "right", places: this.hits.map((hit) => [hit.start]) }));
    keys.add(["/", "Ctrl+f"], t("Find in the document"), () => this.open(), { button: "#show-find" });
    this.input.addEventListener("input", () => this.#search());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#step(1);
    });
    $("#find [name=previous]").addEventListener("click", () => this.#step(-1));
    $("#find [name=close]").addEventListener("click", () => this.#close());
    // After a click on "Next", Enter goes on to the next hit. In the text it would set a mark.
    this.form.addEventListener("click", (event) => event.detail && around(event, "button") && this.input.focus());
    this.form.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#close();
      else if (event.key === "Enter" && event.shiftKey) this.#step(-1);
      else return;
      event.preventDefault();
    });
  }

  open(query = this.input.value) {
    this.form.hidden = false;
    this.input.value = query;
    this.input.focus();
    this.input.select();
    this.#search();
  }

  #close() {
    this.form.hidden = true;
    this.#search();
    this.view.scroller.focus();
  }

  #search() {
    const { text } = this.view;
    this.hits = [];
    if (!this.form.hidden && this.input.value.trim()) {
      for (const { 0: found, index } of text.source.matchAll(patternFor(this.input.value))) {
        if (this.hits.push({ start: text.offset(index), end: text.offset(index + found.length) }) === MAX_HITS) break;
      }
    }
    this.#show(firstIndex(this.hits, (hit) => hit.start >= this.cursor.offset));
    this.strip.draw();
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    this.#show((this.current ? this.hits.indexOf(this.current) : 0) + direction);
  }

  /** @param {number} wanted */
  #show(wanted) {
    const total = this.hits.length;
    const index = (wanted + total) % total;
    this.current = this.hits[index];
    const place = { number: number(index + 1) };
    const found =
      total === MAX_HITS
        ? tn("{number} of the first {count} hit", "{number} of the first {count} hits", total, place)
        : tn("{number} of {count} hit", "{number} of {count} hits", total, place);
    $("#find output").textContent = this.current ? found : this.input.value && t("No hit");
    this.view.refresh();
    if (!this.current) return;
    this.cursor.moveTo(this.current.start, { reveal: false });
    this.view.reveal(this.current.start);
  }
}
