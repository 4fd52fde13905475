/** What every page with a text has: the view, a cursor, keys, find, the outline, the strip and links. */
import { $, copy, h, hint, stored } from "../dom.js";
import { t } from "../i18n.js";
import { SentenceCursor, WordCursor } from "./cursor.js";
import { Find } from "./find.js";
import { Keys } from "./keys.js";
import { bounded, guessOutline, sourceParagraphs } from "./layout.js";
import { Strip } from "./strip.js";
import { TextView } from "./view.js";
import { Text } from "./words.js";

export class Workspace {
  /**
   * With `sentences` ([start, end, in scope]) the text is set one sentence a line, with `margin` pixels for bands.
   * Add decorators and keys, then call `start`.
   */
  constructor({ text, outline }, sentences = null, margin = 0) {
    Object.assign(this, { text: new Text(text), outline, sentences, keys: new Keys() });
    this.view = new TextView($("#scroller"), $("#text"), this.text);
    this.view.root.classList.toggle("sentences", Boolean(sentences));
    this.view.root.style.setProperty("--margin", `${margin}px`);
    // The style sheet draws the ends, and these are its words for a screen reader.
    document.body.style.setProperty("--spoken-end", JSON.stringify(t("(sentence ends)")));
    document.body.style.setProperty("--spoken-question", JSON.stringify(t("(in question)")));
    this.cursor = sentences
      ? new SentenceCursor(this.view, this.keys, sentences)
      : new WordCursor(this.view, this.keys);
    this.strip = new Strip($("#strip"), this.text.length, (offset) => this.goTo(offset));
  }

  /** Show the text at the place that the address names, else where this browser left it, else at `offset`. */
  start(offset = 0, { resume = true } = {}) {
    this.#addCommonKeys();
    this.#setUpPanel();
    this.#layOut();
    const place = `place:${location.pathname}`;
    this.view.scroller.focus({ preventScroll: true });
    if (!this.#followAddress()) this.cursor.moveTo((resume ? stored.get(place) : null) ?? offset);
    addEventListener("hashchange", () => this.#followAddress());
    const remember = () => {
      const here = this.view.isInView(this.cursor.offset) ? this.cursor.offset : this.view.topOffset();
      if (resume && here !== undefined) stored.set(place, here);
    };
    addEventListener("pagehide", remember);
    document.addEventListener("visibilitychange", remember);
    // After a click on a button the keys should work on the text again. Keyboard users keep their focus.
    $(".workspace").addEventListener("click", (event) => {
      if (event.detail && event.target.closest("button") && document.activeElement.matches(".workspace button"))
        this.focus();
    });
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.ready = "true")));
  }

  focus() {
    this.view.scroller.focus({ preventScroll: true });
  }

  goTo(offset) {
    this.cursor.moveTo(offset, { reveal: false });
    this.view.reveal(offset);
    this.focus();
  }

  /** An entry of a list in the side panel that leads to a place. */
  listItem(offset, className, ...content) {
    return h("li", {}, h("button", { className, onclick: () => this.goTo(offset) }, ...content));
  }

  #followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    const offset = Number.parseInt(wanted.get("at"), 10);
    if (wanted.get("find")) this.find.open(wanted.get("find"));
    else if (offset >= 0) this.goTo(Math.min(offset, this.text.length));
    else return false;
    history.replaceState(null, "", location.pathname + location.search); // so that a reload resumes instead
    return true;
  }

  #layOut() {
    const { shadow } = this.text;
    this.source = sourceParagraphs(shadow, $("#keep-lines").checked);
    const titles = new Set(this.outline.map(([start]) => start));
    for (const paragraph of this.source) if (titles.has(paragraph.start)) paragraph.className += " title";
    if (!this.sentences) return this.view.layOut(bounded(shadow, this.source));
    const starts = new Set(this.source.map(({ start }) => start));
    const paragraphs = this.sentences.map(([start, end, inScope]) => {
      const classes = [starts.has(start) && "after-break", titles.has(start) && "title", !inScope && "out-of-scope"];
      return { start, end, className: classes.filter(Boolean).join(" ") };
    });
    this.view.layOut(paragraphs, new Set(this.source.map(({ end }) => end)));
  }

  #addCommonKeys() {
    const { keys } = this;
    keys.add(["Home"], t("To the start"), () => this.goTo(0));
    keys.add(["End"], t("To the end"), () => this.goTo(this.text.length));
    this.find = new Find(this);
    keys.add(["l"], t("Copy a link to this sentence"), () => this.#copyLink(), { button: "#copy-link" });
    keys.add(["?"], t("This list"), () => $("#keys").showModal(), { button: "#show-keys" });
  }

  /** It leads to the bare text, which every member may open, unless this page is one that colleagues share. */
  async #copyLink() {
    const link = `${location.origin}${$("#copy-link").dataset.page}#at=${this.cursor.sentence.start}`;
    if (await copy(link)) hint(t("The link to this sentence is copied."));
  }

  #setUpPanel() {
    const narrow = matchMedia("(max-width: 64rem)").matches;
    const showPanel = (shown) => {
      $("#panel").hidden = !shown;
      $("#show-panel").ariaExpanded = String(shown);
    };
    showPanel(Boolean($("#guideline-changes")) || (!narrow && stored.get("panel", true)));
    const toggle = () => {
      showPanel($("#panel").hidden);
      if (!narrow) stored.set("panel", !$("#panel").hidden);
    };
    this.keys.add(["s"], t("Show or hide the side panel"), toggle, { button: "#show-panel" });

    $("#keep-lines").checked = stored.get("keep-lines", false);
    $("#keep-lines").addEventListener("change", (event) => {
      stored.set("keep-lines", event.target.checked);
      const top = this.view.topOffset() ?? 0;
      this.#layOut();
      this.view.reveal(top);
    });
    $("#outline").addEventListener("toggle", () => this.#fillOutline(), { once: true });
  }

  #fillOutline() {
    const headings = this.outline.length ? this.outline : guessOutline(this.text.shadow, this.source);
    const top = headings.reduce((least, [, , level]) => Math.min(least, level), Infinity);
    const list = $("#outline ol");
    for (const [start, end, level] of headings) {
      list.append(this.listItem(start, `level-${Math.min(level - top + 1, 3)}`, this.text.quote(start, end)));
    }
    if (!headings.length) list.append(h("li", { className: "muted" }, t("This text shows no headings.")));
  }
}
