/** The keyboard: one table both runs the keys and lists them. */
import { $, h } from "../dom.js";
import { t } from "../i18n.js";

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
/** What is printed on the keys. */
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

function nameOf(event) {
  const key = NAMES[event.key] ?? event.key;
  // A sign such as "?" or "/" needs Shift on some keyboards and not on others.
  const shift = event.shiftKey && (key.length > 1 || /[\p{L}←→↑↓]/u.test(key)) ? "Shift+" : "";
  return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + shift + (key.length > 1 ? key : key.toLowerCase());
}

export class Keys {
  #actions = new Map();

  constructor() {
    document.addEventListener("keydown", (event) => {
      const name = nameOf(event);
      const action = this.#actions.get(name);
      if (!action || event.altKey || event.defaultPrevented || event.target.closest(TYPING)) return;
      // Buttons, links and scrolling boxes keep the keys that work them.
      const inText = event.target.matches("body, #scroller");
      if (!inText && /^(Space|Enter|[←→↑↓]|Home|End)$/.test(name)) return;
      event.preventDefault();
      if (!event.repeat || action.repeats) action.run(name);
    });
  }

  /** Bind keys, named as "Ctrl+Shift+z". With a description they are listed under "?". */
  add(names, description, run, { repeats = false, button = null } = {}) {
    for (const name of names) this.#actions.set(name, { run, repeats });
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
