/** Small helpers for building the page. Strings always become text, never markup. */
import { t } from "./i18n.js";

/** @type {(selector: string) => any} */
export const $ = (selector) => document.querySelector(selector);

/** Make an element. Properties that start with "--" become CSS variables. */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else element[name] = value;
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const pageData = () => JSON.parse($("#data").textContent);

/** Tell a screen reader. */
export function say(message) {
  $("#spoken").textContent = message;
}

/** Show the notice of this name, in place of an earlier one. With no content it goes. */
export function notice(name, kind = "", ...content) {
  const old = document.getElementById(`notice-${name}`);
  const fresh = h("p", { id: `notice-${name}`, className: `notice ${kind}` }, ...content);
  if (old?.textContent === fresh.textContent) return;
  old?.remove();
  if (content.length) $("#notices").append(fresh);
}

let hintTimer;
/** A notice that goes by itself. */
export function hint(message) {
  notice("hint", "", message);
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => notice("hint"), 4000);
}

/** This account's corner of the browser's storage. `set` says whether the browser took the value. */
export const stored = {
  key: (name) => `satzwerk:${document.body.dataset.user}:${name}`,
  get(name, otherwise = null) {
    try {
      return JSON.parse(localStorage.getItem(this.key(name))) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(this.key(name));
      else localStorage.setItem(this.key(name), JSON.stringify(value));
      return true;
    } catch {
      return false; // full, or switched off
    }
  },
  names(prefix) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.key(prefix)));
      return keys.map((key) => key.slice(this.key("").length)).sort();
    } catch {
      return [];
    }
  },
};

/** The clipboard is closed to pages served without HTTPS, so then the text is offered for copying. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    prompt(t("Copy this link:"), text);
    return false;
  }
}
