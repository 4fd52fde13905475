/** The keyboard: one table both runs the keys and lists them. */
import { $, around, h } from "../dom.js";
import { t } from "../i18n.js";

/** @type {Record<string, string>} */
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
/** What is printed on the keys. @type {Record<string, string>} */
const CAPS = {
  Ctrl: t("Ctrl"),
  Shift: t("Shift"),
  Space: t("Space"),
  Enter: t("Enter"),
  Home: t("Home"),
  End: t("End"),
  Backspace: t("Backspace"),
  Delete: t("Delete"),
};
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select, dialog";

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const key = NAMES[event.key] ?? event.key;
  // A sign such as "?" or "/" needs Shift on some keyboards and not on others.
  const shift = event.shiftKey && (key.length > 1 || /[\p{L}←→↑↓]/u.test(key)) ? "Shift+" : "";
  return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + shift + (key.length > 1 ? key : key.toLowerCase());
}

export class Keys {
  /** @type {Map<string, {run: (name: string) => unknown, repeats: boolean, inForms: boolean}>} */
  #actions = new Map();

  constructor() {
    document.addEventListener("keydown", (event) => {
      const name = nameOf(event);
      const action = this.#actions.get(name);
      if (!action || event.altKey || event.defaultPrevented) return;
      if (around(event, action.inForms ? "dialog, #find" : TYPING)) return;
      // Buttons, links and scrolling boxes keep the keys that work them.
      const inText = around(event, "*")?.matches("body, #scroller");
      if (!inText && /^(Space|Enter|[←→↑↓]|Home|End)$/.test(name)) return;
      event.preventDefault();
      if (!event.repeat || action.repeats) action.run(name);
    });
  }

  /**
   * Bind keys, named as "Ctrl+Shift+z". With a description they are listed under "?".
   * @param {string[]} names
   * @param {string} description
   * @param {(name: string) => unknown} run
   * @param {object} options
   * @param {boolean} [options.repeats] whether holding the key goes on
   * @param {boolean} [options.inForms] whether it also works while typing in a field
   * @param {string} [options.button] the selector of a button that does the same
   */
  add(names, description, run, { repeats = false, inForms = false, button } = {}) {
    for (const name of names) this.#actions.set(name, { run, repeats, inForms });
    if (button) $(button).addEventListener("click", () => run(names[0]));
    if (description) {
      const keys = names.map((name) =>
        h(
          "kbd",
          {},
          name.replace(/\w+/g, (key) => CAPS[key] ?? key),
        ),
      );
      $("#keys dl").append(h("dt", {}, ...keys), h("dd", {}, description));
    }
  }
}
