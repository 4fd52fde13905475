/**
 * What the pages for boundaries share. A boundary is given by its stored offset, the end of the word before it.
 *
 * @import { Marked, Page, PageData } from "../protocol.js"
 */
import { t } from "../../i18n.js";
import { byWord } from "../../text/workspace.js";

/** Closing signs on a line of their own lie in a later paragraph than the word that they follow. */
export const LOOK_BACK = 60;

/** @implements {Page} */
export class BoundaryPage {
  /** The boundaries by which the cursor moves, ascending. @type {number[]} */
  ends = [];

  /** @param {PageData} data */
  constructor(data) {
    this.workspace = byWord(data);
    this.text = this.workspace.text;
    this.cursor = this.workspace.cursor;
    this.cursor.boundaries = () => this.ends;
    // The style sheet draws the ends, and these are its words for a screen reader.
    document.body.style.setProperty("--spoken-end", JSON.stringify(t("(sentence ends)")));
    document.body.style.setProperty("--spoken-question", JSON.stringify(t("(in question)")));
  }

  get position() {
    return this.cursor.offset;
  }

  /** @param {Marked} boundary */
  positionOf({ end }) {
    return this.text.wordBefore(end)?.start ?? 0;
  }

  /** @param {number} position */
  goTo(position) {
    this.cursor.moveTo(position);
  }

  /**
   * The sign at the end of a sentence, on its last character.
   * @param {number} offset
   * @param {string} className
   */
  sign(offset, className) {
    const { end } = this.text.cut(offset);
    return { start: end - 1, end, className };
  }

  /**
   * A class on the word before a boundary.
   * @param {number} offset
   * @param {string} className
   */
  onLastWord(offset, className) {
    return { start: this.positionOf({ start: offset, end: offset }), end: offset, className };
  }

  showEndsOnStrip() {
    this.workspace.strip.layers.push(() => ({
      colour: "--accent",
      side: "left",
      faint: true,
      places: this.ends.map((end) => [end]),
    }));
  }
}
