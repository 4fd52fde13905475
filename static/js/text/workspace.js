/**
 * What every page with a text has: the view, a cursor, keys, find, the outline, the strip and links.
 *
 * @import { Child } from "../dom.js"
 * @import { Kind, PageData, Sentence } from "../kinds/protocol.js"
 * @import { Cursor } from "./cursor.js"
 * @import { Paragraph } from "./layout.js"
 */
import { $, around, copy, h, has, hint, stored } from "../dom.js";
import { t } from "../i18n.js";
import { SentenceCursor, WordCursor } from "./cursor.js";
import { Find } from "./find.js";
import { Keys } from "./keys.js";
import { bounded, guessOutline, sourceParagraphs } from "./layout.js";
import { Strip } from "./strip.js";
import { TextView } from "./view.js";
import { Text } from "./words.js";

/**
 * The class with which the kind of the page's layer serves this page.
 * @template {keyof Kind} Name
 * @param {Name} page
 * @returns {Promise<Kind[Name]>}
 */
export const loadKind = async (page) => (await import(`../kinds/${$(".workspace").dataset.kind}/${page}.js`)).default;

/** Running text, with a cursor on a word. @param {PageData} data */
export const byWord = (data) => new Workspace(data, (view, keys) => new WordCursor(view, keys));

/**
 * One sentence a line.
 * @param {PageData} data
 * @param {Sentence[]} sentences
 * @param {number} margin pixels for bands
 */
export function bySentence(data, sentences, margin) {
  const workspace = new Workspace(data, (view, keys) => new SentenceCursor(view, keys, sentences), sentences);
  workspace.view.root.style.setProperty("--margin", `${margin}px`);
  return workspace;
}

/** @template {Cursor} [C=Cursor] */
export class Workspace {
  /** @type {Paragraph[]} */
  #source = [];
  /** Called after a link has led to this place. */
  onArrival = (/** @type {number} */ _offset) => {};

  /**
   * Add decorators and keys, then call `start`.
   * @param {PageData} data
   * @param {(view: TextView, keys: Keys) => C} makeCursor
   * @param {Sentence[]} [sentences] to set the text one sentence a line
   */
  constructor({ text, outline }, makeCursor, sentences) {
    this.text = new Text(text);
    this.outline = outline;
    this.sentences = sentences;
    this.keys = new Keys();
    this.view = new TextView($("#scroller"), $("#text"), this.text);
    this.view.root.classList.toggle("sentences", Boolean(sentences));
    this.cursor = makeCursor(this.view, this.keys);
    this.strip = new Strip($("#strip", HTMLCanvasElement), this.text.length, (offset) => this.goTo(offset));
  }

  /** Show the text at the place that the address names, else where this browser left it, else at `offset`. */
  start(offset = 0, { resume = true } = {}) {
    const find = this.#addCommonKeys();
    this.#setUpPanel();
    this.#layOut();
    const place = `place:${location.pathname}`;
    this.view.scroller.focus({ preventScroll: true });
    if (!this.#followAddress(find)) this.cursor.moveTo((resume ? stored.get(place) : null) ?? offset);
    addEventListener("hashchange", () => this.#followAddress(find));
    const remember = () => {
      const here = this.view.isInView(this.cursor.offset) ? this.cursor.offset : this.view.topOffset();
      if (resume && here !== undefined) stored.set(place, here);
    };
    addEventListener("pagehide", remember);
    document.addEventListener("visibilitychange", remember);
    // After a click on a button the keys should work on the text again. Keyboard users keep their focus.
    $(".workspace").addEventListener("click", (event) => {
      if (event.detail && around(event, "button") && has(".workspace button:focus")) this.focus();
    });
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.ready = "true")));
  }

  focus() {
    this.view.scroller.focus({ preventScroll: true });
  }

  /** @param {number} offset */
  goTo(offset) {
    this.cursor.moveTo(offset, { reveal: false });
    this.view.reveal(offset);
    this.focus();
  }

  /**
   * An entry of a list in the side panel that leads to a place.
   * @param {number} offset
   * @param {string} className
   * @param {Child[]} content
   */
  listItem(offset, className, ...content) {
    return h("li", {}, h("button", { className, onclick: () => this.goTo(offset) }, ...content));
  }

  /** @param {Find} find */
  #followAddress(find) {
    const wanted = new URLSearchParams(location.hash.slice(1));
    const offset = Number.parseInt(wanted.get("at") ?? "", 10);
    const query = wanted.get("find");
    if (query) find.open(query);
    else if (offset >= 0) {
      this.goTo(Math.min(offset, this.text.length));
      this.onArrival(offset);
    } else return false;
    history.replaceState(null, "", location.pathname + location.search); // so that a reload resumes instead
    return true;
  }

  #layOut() {
    const { shadow } = this.text;
    this.#source = sourceParagraphs(shadow, $("#keep-lines", HTMLInputElement).checked);
    const titles = new Set(this.outline.map(([start]) => start));
    for (const paragraph of this.#source) if (titles.has(paragraph.start)) paragraph.className += " title";
    if (!this.sentences) return this.view.layOut(bounded(shadow, this.#source));
    const starts = new Set(this.#source.map(({ start }) => start));
    const paragraphs = this.sentences.map(([start, end, inScope]) => {
      const classes = [starts.has(start) && "after-break", titles.has(start) && "title", !inScope && "out-of-scope"];
      return { start, end, className: classes.filter(Boolean).join(" ") };
    });
    this.view.layOut(paragraphs, new Set(this.#source.map(({ end }) => end)));
  }

  #addCommonKeys() {
    const { keys } = this;
    keys.add(["Home"], t("To the start"), () => this.goTo(0));
    keys.add(["End"], t("To the end"), () => this.goTo(this.text.length));
    const find = new Find(this);
    keys.add(["l"], t("Copy a link to this sentence"), () => this.#copyLink(), { button: "#copy-link" });
    keys.add(["?"], t("This list"), () => $("#keys", HTMLDialogElement).showModal(), { button: "#show-keys" });
    return find;
  }

  /** It leads to the bare text, which every member may open, unless this page is one that colleagues share. */
  async #copyLink() {
    const link = `${location.origin}${$("#copy-link").dataset.page}#at=${this.cursor.sentence.start}`;
    if (await copy(link)) hint(t("The link to this sentence is copied."));
  }

  #setUpPanel() {
    const narrow = matchMedia("(max-width: 64rem)").matches;
    const showPanel = (/** @type {boolean} */ shown) => {
      $("#panel").hidden = !shown;
      $("#show-panel").ariaExpanded = String(shown);
    };
    showPanel(has("#guideline-changes") || (!narrow && stored.get("panel", true)));
    const toggle = () => {
      showPanel(has("#panel[hidden]"));
      if (!narrow) stored.set("panel", !$("#panel").hidden);
    };
    this.keys.add(["s"], t("Show or hide the side panel"), toggle, { button: "#show-panel" });

    $("#keep-lines", HTMLInputElement).checked = stored.get("keep-lines", false);
    $("#keep-lines").addEventListener("change", () => {
      stored.set("keep-lines", has("#keep-lines:checked"));
      const top = this.view.topOffset() ?? 0;
      this.#layOut();
      this.view.reveal(top);
    });
    $("#outline").addEventListener("toggle", () => this.#fillOutline(), { once: true });
  }

  #fillOutline() {
    const headings = this.outline.length ? this.outline : guessOutline(this.text.shadow, this.#source);
    const top = headings.reduce((least, [, , level]) => Math.min(least, level), Infinity);
    const list = $("#outline ol");
    for (const [start, end, level] of headings) {
      list.append(this.listItem(start, `level-${Math.min(level - top + 1, 3)}`, this.text.quote(start, end)));
    }
    if (!headings.length) list.append(h("li", { className: "muted" }, t("This text shows no headings.")));
  }
}
