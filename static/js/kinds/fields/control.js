/**
 * The controls for one field. They keep no answer: they report what the person did, and are told what to show.
 *
 * @import { Detail } from "../protocol.js"
 * @import { Field, Option } from "./fields.js"
 */
import { h } from "../../dom.js";
import { t } from "../../i18n.js";
import { CANNOT_TELL, inWords, parse } from "./fields.js";
import { BadValue } from "./typed.js";

const MAX_TEXT = 10000;

export class Control {
  /** Why what is typed is no answer. */
  error = "";
  /** Whether the box holds typing that is not reported yet. */
  #isDirty = false;
  /** @type {Detail | undefined} */
  #shown;

  /**
   * @param {Field} field
   * @param {(detail: Detail | undefined) => void} answered
   */
  constructor(field, answered) {
    this.field = field;
    this.answered = answered;
    const [name, isMulti] = [`field-${field.id}`, field.type === "choices"];
    /** @param {string} type @param {() => void} onchange */
    const input = (type, onchange) => h("input", { type, name, onchange });
    this.inputs = field.options.map((_, at) => input(isMulti ? "checkbox" : "radio", () => this.choose(at)));
    this.none = isMulti ? input("checkbox", () => answered(this.#shown?.length === 0 ? undefined : [])) : undefined;
    this.unknown = input(field.options.length && !isMulti ? "radio" : "checkbox", () => this.cannotTell());
    this.box = field.options.length ? undefined : this.#makeBox(name);
    this.message = h("p", { id: `${name}-error`, className: "errorlist", role: "alert", hidden: true });
    /** For what a page says about the answer. */
    this.foot = h("div", { className: "foot" });

    /** @param {HTMLInputElement} mark @param {Omit<Option, "id">} option @param {string} key */
    const row = (mark, { title, definition }, key, className = "option") =>
      h(
        "label",
        { className },
        mark,
        h("span", {}, title, definition && h("small", {}, definition)),
        key && h("kbd", { ariaHidden: "true" }, key),
      );
    const rows = field.options.map((option, at) => row(this.inputs[at], option, at < 9 ? String(at + 1) : ""));
    const isShort = field.options.every(({ title, definition }) => title.length <= 12 && !definition);
    this.element = h(
      "fieldset",
      { className: "question" },
      h("legend", {}, field.title, field.required && h("small", {}, ` ${t("required")}`)),
      field.definition && h("p", { className: "help" }, field.definition),
      h(
        "div",
        { className: this.box ? `options ${field.type}` : isShort ? "options short" : "options" },
        this.box,
        ...rows,
        this.none && row(this.none, { title: t("None of these"), definition: "" }, "x", "option other"),
        row(this.unknown, { title: t("Cannot tell"), definition: "" }, this.box ? "?" : "0", "option other"),
      ),
      this.message,
      this.foot,
    );
  }

  /** @param {string} name */
  #makeBox(name) {
    const placeholder = this.field.type === "date" ? t("day.month.year") : "";
    /** @type {HTMLInputElement | HTMLTextAreaElement} */
    const box =
      this.field.type === "text"
        ? h("textarea", { rows: 2, maxLength: MAX_TEXT })
        : h("input", { type: "text", autocomplete: "off", maxLength: 80, placeholder });
    box.setAttribute("aria-label", this.field.title);
    box.setAttribute("aria-describedby", `${name}-error`);
    box.addEventListener("input", () => (this.#isDirty = true));
    box.addEventListener("blur", () => this.commit());
    return box;
  }

  /** The option at this place, as a click on it would. Returns whether there is one. @param {number} at */
  choose(at) {
    const id = this.field.options[at]?.id;
    if (id === undefined) return false;
    const old = (this.#shown ?? []).filter((part) => typeof part === "number");
    const ids = old.includes(Number(id)) ? old.filter((one) => one !== id) : [...old, Number(id)];
    if (this.field.type !== "choices") this.answered([id]);
    else this.answered(ids.length ? ids.sort((a, b) => a - b) : undefined);
    return true;
  }

  cannotTell() {
    this.#settle("");
    this.answered(this.unknown.type === "checkbox" && this.#shown?.[0] === null ? undefined : CANNOT_TELL);
  }

  clear() {
    this.#settle("");
    this.answered(undefined);
  }

  /** Report what is typed. Returns whether it can be read. */
  commit() {
    if (!this.box || !this.#isDirty) return true;
    try {
      const detail = parse(this.field, this.box.value);
      this.#settle("");
      this.answered(detail);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      const kept = this.#shown && t("The answer is still: {answer}", { answer: inWords(this.field, this.#shown) });
      this.#settle([error.message, kept].filter(Boolean).join(" "));
    }
    return !this.error;
  }

  /** @param {string} error */
  #settle(error) {
    this.error = error;
    this.#isDirty = Boolean(error);
    Object.assign(this.message, { textContent: error, hidden: !error });
    this.box?.setAttribute("aria-invalid", String(Boolean(error)));
  }

  /** @param {Detail | undefined} detail */
  show(detail) {
    this.#shown = detail;
    const isUnknown = detail?.[0] === null;
    for (const [at, { id }] of this.field.options.entries()) this.inputs[at].checked = Boolean(detail?.includes(id));
    if (this.none) this.none.checked = detail?.length === 0;
    this.unknown.checked = isUnknown;
    if (!this.box || this.#isDirty) return;
    const words = detail && !isUnknown ? inWords(this.field, detail) : "";
    // Someone who is writing keeps their caret, and a blank at the end.
    if (this.box.value.trim() !== words) this.box.value = words;
  }

  focus() {
    (this.box ?? this.inputs.find(({ checked }) => checked) ?? this.inputs[0]).focus();
  }
}
