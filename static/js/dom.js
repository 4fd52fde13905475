/** Small helpers for building the page. Strings always become text, never markup. */
import { t } from "./i18n.js";

/** @typedef {Node | string | false | null | undefined} Child What is false or empty is left out. */

/**
 * An element that must be there.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function $(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof (type ?? HTMLElement))) throw new TypeError(selector);
  return /** @type {T} */ (element);
}

/** @param {string} selector */
export const all = (selector) => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))];

/** @param {string} selector */
export const has = (selector) => document.querySelector(selector) !== null;

/**
 * The element around an event's target.
 * @param {Event} event
 * @param {string} selector
 */
export const around = ({ target }, selector) =>
  /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest(selector) : null);

/** @param {Child[]} children */
export const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * Make an element. Properties that start with "--" become CSS variables.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {[variable: `--${string}`]: string}} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else Reflect.set(element, name, value);
  }
  element.append(...present(children));
  return element;
}

export const pageData = () => JSON.parse($("#data").textContent);

/** An address of this site, which may be served under a path. @param {string} path with no slash in front */
export const address = (path) => document.documentElement.dataset.root + path;

/** Tell a screen reader. @param {string} message */
export function say(message) {
  $("#spoken").textContent = message;
}

/**
 * Show the notice of this name, in place of an earlier one. With no content it goes.
 * @param {string} name
 * @param {Child[]} content
 */
export function notice(name, tone = "", ...content) {
  const old = document.getElementById(`notice-${name}`);
  const fresh = h("p", { id: `notice-${name}`, className: `notice ${tone}` }, ...content);
  if (old?.textContent === fresh.textContent) return;
  old?.remove();
  if (fresh.hasChildNodes()) $("#notices").append(fresh);
}

let hintTimer = 0;
/** A notice that goes by itself. @param {string} message */
export function hint(message) {
  notice("hint", "", message);
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => notice("hint"), 4000);
}

/**
 * Esc closes this dialog only after a question, if something was typed.
 * @param {HTMLDialogElement} dialog
 * @param {() => boolean} typed
 */
export function askBeforeDropping(dialog, typed) {
  /** @param {Event} event */
  const ask = (event) => {
    event.preventDefault();
    if (!typed() || confirm(t("Discard what you have typed?"))) dialog.close();
  };
  // The browser lets a page refuse "cancel" only once, but the key every time.
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && ask(event));
  dialog.addEventListener("cancel", (event) => event.cancelable && ask(event));
}

/** This account's corner of the browser's storage. `set` says whether the browser took the value. */
export const stored = {
  /** @param {string} name */
  key: (name) => `satzwerk:${document.body.dataset.user}:${name}`,
  /** @param {string} name @param {unknown} otherwise */
  get(name, otherwise = null) {
    try {
      return JSON.parse(localStorage.getItem(this.key(name)) ?? "null") ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  /** @param {string} name @param {unknown} value */
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(this.key(name));
      else localStorage.setItem(this.key(name), JSON.stringify(value));
      return true;
    } catch {
      return false; // full, or switched off
    }
  },
  /** @param {string} prefix */
  names(prefix) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.key(prefix)));
      return keys.map((key) => key.slice(this.key("").length)).sort();
    } catch {
      return [];
    }
  },
};

/**
 * The clipboard is closed to pages served without HTTPS, so then the text is offered for copying.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    prompt(t("Copy this link:"), text);
    return false;
  }
}

/** A square in a label's colour. @param {{colour: string}} label */
export function swatch({ colour }) {
  const element = h("span", { className: "swatch" });
  element.style.background = colour;
  return element;
}
