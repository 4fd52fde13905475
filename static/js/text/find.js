/** Find in the document. It spells as the project's search does (annotator/documents/search.py). */
import { $ } from "../dom.js";
import { number, t, tn } from "../i18n.js";
import { between, firstIndex } from "./sorted.js";

const MAX_HITS = 20_000;
const SPELLINGS = [
  ["ä", "ae"],
  ["ö", "oe"],
  ["ü", "ue"],
  ["ß", "ss"],
];

function patternFor(query) {
  const spell = (part) => {
    const both = SPELLINGS.find((pair) => pair.includes(part));
    return both ? `(?:${both.join("|")})` : part.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  };
  const words = query.normalize("NFC").toLowerCase().trim().split(/\s+/);
  return new RegExp(
    words
      .map((word) =>
        word
          .match(/[aou]e|ss|./gu)
          .map(spell)
          .join("\u00ad?"),
      )
      .join("\\s+"),
    "giu",
  );
}

export class Find {
  hits = [];
  current = null;

  constructor({ view, cursor, keys, strip }) {
    Object.assign(this, { view, cursor, strip, form: $("#find"), input: $("#find input") });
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
    this.form.elements.previous.addEventListener("click", () => this.#step(-1));
    this.form.elements.close.addEventListener("click", () => this.#close());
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

  #step(direction) {
    this.#show(this.hits.indexOf(this.current) + direction);
  }

  #show(wanted) {
    const total = this.hits.length;
    const index = (wanted + total) % total;
    this.current = this.hits[index];
    const place = { number: number(index + 1) };
    const found =
      total === MAX_HITS
        ? tn("{number} of the first {count} hit", "{number} of the first {count} hits", total, place)
        : tn("{number} of {count} hit", "{number} of {count} hits", total, place);
    this.form.querySelector("output").value = this.current ? found : this.input.value && t("No hit");
    this.view.refresh();
    if (!this.current) return;
    this.cursor.moveTo(this.current.start, { reveal: false });
    this.view.reveal(this.current.start);
  }
}
