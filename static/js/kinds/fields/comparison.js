/**
 * A coding form in adjudication: the answers to one field side by side, each with its supporting words.
 * There is a place for each field. A value is empty, or holds one answer as [start, end, detail].
 *
 * @import { Case, CaseState, Dispute, Place, Value, Version } from "../../comparison/case.js"
 * @import { Comparing, Deciding, Detail, Marked, PageData } from "../protocol.js"
 * @import { Answer, Field } from "./fields.js"
 */
import { $, h, has, present } from "../../dom.js";
import { t } from "../../i18n.js";
import { Control } from "./control.js";
import { asked, hasWords, inWords, meaning, NO_WORDS } from "./fields.js";
import { FormPage } from "./page.js";

/** @param {Value | null | undefined} value @returns {Answer | undefined} */
function answerIn(value) {
  const found = /** @type {[number, number, Detail] | undefined} */ (value?.[0]);
  return found && { start: found[0], end: found[1], detail: found[2] };
}

/** @param {Value | null} value */
const meaningOf = (value) => value && (meaning(answerIn(value)?.detail) ?? "");

/** @implements {Comparing} */
export default class FormComparison extends FormPage {
  /** For an answer of the expert's own. @type {Control | undefined} */
  #own;
  /** @type {Detail | undefined} */
  #draft;
  /** Which of the supporting words were shown last. */
  #visited = 0;

  /**
   * @param {PageData} data
   * @param {Case} theCase
   * @param {Deciding} deciding
   */
  constructor(data, theCase, deciding) {
    super(data);
    this.case = theCase;
    this.workspace.keys.add(["w"], t("To the next supporting words"), () => {
      const words = this.supporting(this.field);
      if (words.length) this.workspace.goTo(words[++this.#visited % words.length].start);
    });
    if (has("#own-answer")) this.#offerOwnAnswer($("#own-answer", HTMLDetailsElement), deciding);
    this.update();
  }

  /** @param {HTMLDetailsElement} details @param {Deciding} deciding */
  #offerOwnAnswer(details, deciding) {
    const form = $("form", HTMLFormElement, details);
    const close = () => {
      details.open = false;
      this.workspace.focus();
    };
    this.allowPicking();
    this.workspace.keys.add(["e"], t("Give another answer: then its number, and Enter"), () => {
      details.open = true;
      this.#own?.focus();
    });
    form.addEventListener("keydown", (event) => {
      const choosing = this.#own?.box ? undefined : this.#own;
      if (event.key === "Enter" && !event.shiftKey) form.requestSubmit();
      else if (event.key === "Escape") close();
      else if (choosing && event.key === "0") choosing.cannotTell();
      else if (choosing && event.key === "x") choosing.none?.click();
      else if (choosing && /^(Backspace|Delete)$/.test(event.key)) choosing.clear();
      else if (choosing && /^[1-9]$/.test(event.key)) choosing.choose(Number(event.key) - 1);
      else return;
      event.preventDefault();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#own?.commit()) return;
      const detail = this.#draft;
      const known = this.options().find(({ values }) => meaningOf(values[0]) === meaning(detail));
      const { start, end } = this.takePicked() ?? answerIn(known?.values[0]) ?? NO_WORDS;
      deciding.take([detail ? [[start, end, detail]] : []]);
      close();
    });
  }

  /** @param {Field} field */
  #placeOf(field) {
    return this.case.places[this.fields.indexOf(field)];
  }

  /** Those that gold asks, and any in dispute. */
  get shown() {
    const wanted = asked(this.fields, (field) => answerIn(this.#placeOf(field).value)?.detail);
    return this.fields.filter((field) => wanted.includes(field) || this.#placeOf(field).dispute);
  }

  /** Each once. @param {Field} field */
  supporting(field, wanted = (/** @type {Value | null} */ _value) => true) {
    const { votes, value } = this.#placeOf(field);
    const answers = [...votes, value].filter(wanted).flatMap((one) => answerIn(one) ?? []);
    return [...new Map(answers.filter(hasWords).map((one) => [`${one.start} ${one.end}`, one])).values()];
  }

  /** @param {CaseState} state */
  fits({ places }) {
    return places.length === this.fields.length && places.every((place, at) => place[7]?.[0] === this.fields[at].id);
  }

  /** After undo, the page asks for a place by its words alone. @param {Marked} marked */
  positionOf(marked) {
    const [open] = this.case.open;
    return open && !marked.label ? this.case.places.indexOf(open.places[0]) : super.positionOf(marked);
  }

  update() {
    if (!this.shown.includes(this.field)) this.position = 0;
    this.#draw();
  }

  /** @param {number} position */
  goTo(position) {
    [this.position, this.#visited] = [position, 0];
    this.#draw();
    super.goTo(position);
  }

  #draw() {
    const { field } = this;
    const words = this.supporting(field).map((span) => this.quotation(span, 36));
    $("#question").replaceChildren(
      h(
        "span",
        { className: "grow" },
        h("strong", {}, field.title),
        " ",
        h("span", { className: "muted" }, field.definition),
      ),
      ...present([words.length > 0 && h("span", { className: "row" }, h("kbd", {}, "w"), ...words)]),
    );
    this.list((one) => {
      const { value } = this.#placeOf(one);
      return [value ? inWords(one, answerIn(value)?.detail) : h("span", { className: "tag attention" }, t("open"))];
    });
    if (!has("#own-answer")) return;
    const own = new Control(field, (detail) => {
      this.#draft = detail;
      own.show(detail);
    });
    [this.#own, this.#draft] = [own, answerIn(this.#placeOf(field).value)?.detail];
    own.show(this.#draft);
    $("#own-answer div").replaceChildren(own.element);
  }

  get places() {
    return [this.#placeOf(this.field)];
  }

  get dispute() {
    return this.places[0].dispute;
  }

  /** A note anywhere may bear on a question about the whole text. */
  get surroundings() {
    return { start: 0, end: this.text.length };
  }

  /** @param {Dispute} dispute */
  select({ places }) {
    this.goTo(this.case.places.indexOf(places[0]));
  }

  /** Answers that differ only in their words or their spelling are one version. */
  options() {
    const [{ votes, value }] = this.places;
    /** @param {Value | null} vote */
    const weight = (vote) => {
      const { start, end } = answerIn(vote) ?? NO_WORDS;
      const sharing = votes.filter((other) => answerIn(other)?.start === start && answerIn(other)?.end === end);
      return start < end ? sharing.length * (this.text.length + 1) + end - start : 0;
    };
    /** @type {Map<string | null, Version>} */
    const found = new Map();
    for (const { values, who } of this.case.versions(this.places)) {
      const [key, old] = [meaningOf(values[0]), found.get(meaningOf(values[0]))];
      const best = old && weight(old.values[0]) >= weight(values[0]) ? old.values : values;
      found.set(key, {
        values: value && key === meaningOf(value) ? [value] : best,
        who: [...(old?.who ?? []), ...who],
      });
    }
    if (value && !found.has(meaningOf(value))) found.set(meaningOf(value), { values: [value], who: [] });
    return [...found.values()];
  }

  /** @param {Value[]} values */
  show([value]) {
    const words = this.supporting(this.field, (vote) => meaningOf(vote) === meaningOf(value));
    return [
      h("b", { className: value.length ? "" : "muted" }, inWords(this.field, answerIn(value)?.detail)),
      ...words.map(({ start, end }) => h("q", { lang: $("#text").lang }, this.text.quote(start, end, 200))),
    ];
  }

  /** @param {Dispute} dispute */
  summary({ places }) {
    return this.fields[this.case.places.indexOf(places[0])].title;
  }

  size() {
    return this.field.title;
  }

  /** @param {Value[]} values */
  request([value]) {
    const [{ id }, answer] = [this.field, answerIn(value)];
    return [{ ...NO_WORDS, ...answer, labels: answer ? [id] : [], detail: [id, ...(answer?.detail ?? [])] }];
  }
}
