/**
 * The coding form beside the text.
 *
 * @import { Change, Detail, Edit, Editing, EditorData, SheetState } from "../protocol.js"
 * @import { Answer, Field } from "./fields.js"
 */
import { same } from "../../comparison/case.js";
import { $, around, h, hint, present, say } from "../../dom.js";
import { t } from "../../i18n.js";
import { Control } from "./control.js";
import { asked, hasWords, inWords, meaning, NO_WORDS } from "./fields.js";
import { FormPage } from "./page.js";

const PAUSE_MS = 1500; // in writing, after which a text is saved

/** @implements {Editing} */
export default class FormEditor extends FormPage {
  /** By field. @type {Map<number, Answer>} */
  #answers = new Map();
  /** @type {Pick<SheetState, "suggestions" | "doubts" | "closed">} */
  #state = { suggestions: [], doubts: [], closed: null };
  /** @type {Field | undefined} */
  #lastAnswered;

  /** @param {EditorData} data @param {Edit} edit */
  constructor(data, edit) {
    super(data);
    this.edit = edit;
    this.controls = this.fields.map((field) => new Control(field, (detail) => this.#answer(field, detail)));
    $("#coding-form").append(...this.controls.map(({ element }) => element));
    this.allowPicking();
    this.#addKeys();
    for (const [position, control] of this.controls.entries()) this.#follow(position, control);
    const commit = () => this.controls.map((control) => control.commit());
    addEventListener("pagehide", commit);
    document.addEventListener("visibilitychange", commit);
  }

  get shown() {
    return asked(this.fields, ({ id }) => this.#answers.get(id)?.detail);
  }

  get #control() {
    return this.controls[this.position];
  }

  /** @param {Field} field */
  supporting(field) {
    const answer = this.#answers.get(field.id);
    return answer && hasWords(answer) && this.shown.includes(field) ? [answer] : [];
  }

  #addKeys() {
    const { keys } = this.workspace;
    const digits = [..."123456789"];
    /** @param {string} key */
    const choose = (key) => this.#control.choose(Number(key) - 1) && this.field.type !== "choices" && this.#goOn();
    /** @param {() => void} act */
    const thenGoOn = (act) => () => {
      act();
      this.#goOn();
    };
    keys.add(digits.slice(0, 3), t("Choose the option with this number"), choose);
    keys.add(digits.slice(3), "", choose);
    keys.add(
      ["0"],
      t("Cannot tell (in a box, type ?)"),
      thenGoOn(() => this.#control.cannotTell()),
    );
    keys.add(["x"], t("None of these"), () => this.#control.none && thenGoOn(() => this.#control.none?.click())());
    keys.add(["Enter"], t("Type the answer, or go on. Esc leads back to the text"), () =>
      this.#control.box ? this.#control.focus() : this.#goOn(),
    );
    keys.add(["Backspace", "Delete"], t("Take the answer back"), () => this.#control.clear());
    keys.add(["e"], t("The selected words support the answer"), () => this.#point(), { button: "#point" });
    keys.add(["Shift+e"], t("Remove the supporting words"), () => this.#support(this.field, NO_WORDS));
    $("#next-field").addEventListener("click", () => this.step(1));
    $("#previous-field").addEventListener("click", () => this.step(-1));
  }

  /** @param {number} position @param {Control} control */
  #follow(position, control) {
    const { element, box, field } = control;
    const take = () => {
      if (this.position !== position) this.goTo(position, { quietly: true });
    };
    element.addEventListener("focusin", take);
    element.addEventListener("click", (event) => {
      take();
      // After a click the keys work on the text again. Keyboard users keep their focus.
      if (event.detail && around(event, ".option")) setTimeout(() => this.workspace.focus());
    });
    element.addEventListener("keydown", (event) => {
      const goesOn = event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey && !event.isComposing;
      if (event.key === "Escape") this.workspace.focus();
      if (!goesOn || around(event, "button")) return;
      event.preventDefault();
      if (!event.repeat && control.commit()) this.#goOn();
    });
    if (field.type !== "text") return;
    let timer = 0;
    box?.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => control.commit(), PAUSE_MS);
    });
  }

  #goOn() {
    this.workspace.focus();
    if (this.step(1) && this.#control.box) this.#control.focus();
  }

  /** @param {number} position */
  goTo(position, { quietly = false } = {}) {
    if (!this.shown.includes(this.fields[position])) return;
    this.position = position;
    for (const [at, { element }] of this.controls.entries()) element.classList.toggle("in-hand", at === position);
    // With words selected, the text stays where it is.
    if (quietly || this.picked) this.workspace.view.refresh();
    else super.goTo(position);
    if (quietly) return;
    if (document.activeElement?.closest("#coding-form")) this.workspace.focus();
    this.#control.element.scrollIntoView({ block: "nearest" });
    say(this.describe());
  }

  /** @param {Field} field @param {Answer | undefined} answer @returns {Change} */
  #change(field, answer) {
    return { kind: "answer", label: field.id, on: Boolean(answer), ...NO_WORDS, ...answer };
  }

  /** Words that are selected just then support it. @param {Field} field @param {Detail | undefined} detail */
  #answer(field, detail) {
    const old = this.#answers.get(field.id);
    const answer = detail && { ...NO_WORDS, ...old, ...this.takePicked(), detail };
    this.#lastAnswered = field;
    if (!same(answer, old)) this.edit([this.#change(field, answer)]);
    this.#draw();
  }

  /** @param {Field} field @param {{start: number, end: number}} words */
  #support(field, words) {
    const old = this.#answers.get(field.id);
    if (old && !same(old, { ...old, ...words })) this.edit([this.#change(field, { ...old, ...words })]);
  }

  /** An answer by key goes on to the next field, so the words may be meant for the one before. */
  #point() {
    const field = [this.field, this.#lastAnswered].find((one) => one && this.#answers.has(one.id));
    if (!field) return hint(t("Answer first. Words that are selected then will support the answer."));
    const words = this.takePicked();
    if (words) this.#support(field, words);
    else hint(t("Select words in the text first: drag over them, or hold Shift and use the arrows."));
  }

  /** @param {SheetState} state */
  load(state) {
    this.#state = state;
    this.#answers = new Map(state.marks.map(([start, end, label, detail = []]) => [label, { start, end, detail }]));
    this.#draw();
  }

  /** @param {Change} change */
  inverse({ label = 0 }) {
    const field = this.fields.find(({ id }) => id === label);
    return field ? [this.#change(field, this.#answers.get(label))] : [];
  }

  /** @param {Change} change */
  apply({ label = 0, on, start, end, detail = [] }) {
    if (on) this.#answers.set(label, { start, end, detail });
    else this.#answers.delete(label);
    this.#draw();
    return { start: 0, end: this.text.length }; // fields below it come and go with their words
  }

  #draw() {
    const { shown } = this;
    if (!shown.includes(this.field))
      this.position = Math.max(
        0,
        this.fields.findLastIndex((one, at) => at < this.position && shown.includes(one)),
      );
    for (const control of this.controls) {
      const { field, element, foot } = control;
      control.show(this.#answers.get(field.id)?.detail);
      element.hidden = !shown.includes(field);
      element.disabled = Boolean(this.#state.closed);
      element.classList.toggle("in-hand", field === this.field);
      if (this.#answers.has(field.id)) element.classList.remove("lacking");
      // Only if it has changed: a box is left, and so drawn, between the two halves of a click.
      const [parts, drawn] = [
        this.#foot(field),
        JSON.stringify([this.#answers.get(field.id), this.#suggestion(field)]),
      ];
      if (foot.dataset.drawn !== drawn) foot.replaceChildren(...parts);
      foot.dataset.drawn = drawn;
    }
    const count = shown.filter(({ id }) => this.#answers.has(id)).length;
    $("#answered").textContent = t("{count} of {total} answered", { count, total: shown.length });
  }

  /** What the model said, in words. @param {Field} field */
  #suggestion(field) {
    const suggested = this.#state.suggestions.find(([, , label]) => label === field.id);
    if (!suggested) return "";
    const [, , , confidence, detail = []] = suggested;
    const values = { percent: Math.round(confidence * 100), answer: inWords(field, detail) };
    return meaning(detail) === meaning(this.#answers.get(field.id)?.detail)
      ? t("Suggested, {percent}% sure", values)
      : t("The suggestion was: {answer}", values);
  }

  /** @param {Field} field */
  #foot(field) {
    const [answer, suggestion] = [this.#answers.get(field.id), this.#suggestion(field)];
    const isDoubtful = this.#state.doubts.some(([, , label]) => label === field.id);
    const remove = { className: "quiet", ariaLabel: t("Remove the supporting words") };
    const clear = () => this.controls[this.fields.indexOf(field)].clear();
    return present([
      answer &&
        hasWords(answer) &&
        h(
          "p",
          {},
          this.quotation(answer),
          h("button", { ...remove, onclick: () => this.#support(field, NO_WORDS) }, "×"),
        ),
      suggestion && h("span", { className: isDoubtful ? "tag attention" : "tag" }, suggestion),
      answer && h("button", { className: "quiet clear", onclick: clear }, t("Clear")),
    ]);
  }

  /** @param {Change} change */
  tell({ label, on, detail = [] }) {
    const field = this.fields.find(({ id }) => id === label);
    return field ? `${field.title}: ${inWords(field, on ? detail : undefined)}` : JSON.stringify(detail);
  }

  labelInHand() {
    return this.field;
  }

  describe() {
    const { field } = this;
    if (!field) return "";
    const options = field.options.slice(0, 9).map(({ title }, at) => `${at + 1} ${title}`);
    const answer = `${field.title}: ${inWords(field, this.#answers.get(field.id)?.detail)}`;
    return [answer, this.#suggestion(field), options.join(", ")].filter(Boolean).join(". ");
  }

  unfinished() {
    const controls = this.controls.filter(({ field }) => this.shown.includes(field));
    const unread = controls.filter((control) => !control.commit());
    const lacking = controls.filter(({ field }) => field.required && !this.#answers.has(field.id));
    for (const { element } of lacking) element.classList.add("lacking");
    const [first] = [...unread, ...lacking];
    if (!first) return "";
    this.goTo(this.controls.indexOf(first));
    if (first.box) first.focus();
    const fields = lacking.map(({ field }) => field.title).join(", ");
    return first.error || t("These fields still need an answer: {fields}", { fields });
  }
}
