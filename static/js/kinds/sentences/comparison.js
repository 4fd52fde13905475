/**
 * Boundaries in adjudication: what is drawn, and what can be chosen at the place in hand.
 * A value is [0] for a cut and [] for none.
 *
 * @import { Case, Dispute, Place, Value } from "../../comparison/case.js"
 * @import { Comparing, Deciding, PageData } from "../protocol.js"
 */
import { same } from "../../comparison/case.js";
import { $, h, has, hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { between } from "../../text/sorted.js";
import { BoundaryPage, LOOK_BACK } from "./page.js";

const CUT = [0];
const CONTEXT = 34; // characters on each side of a version

/** @implements {Comparing} */
export default class BoundaryComparison extends BoundaryPage {
  /** The dispute that the next chosen word will settle. @type {Dispute | undefined} */
  #moving;

  /**
   * @param {PageData} data
   * @param {Case} theCase
   * @param {Deciding} deciding
   */
  constructor(data, theCase, deciding) {
    super(data);
    this.case = theCase;
    this.deciding = deciding;
    const { view, cursor, keys } = this.workspace;
    view.decorators.push((start, end) => this.#near(start - LOOK_BACK, end).flatMap((place) => this.#draw(place)));
    this.showEndsOnStrip();
    this.update();
    if (!has("#elsewhere")) return;
    cursor.onPick = () => this.#moving && this.#put();
    keys.add(["e"], t("Put this dispute's boundary elsewhere: then choose the word"), () => this.#arm(), {
      button: "#elsewhere",
    });
    keys.add(["Space", "Enter"], t("End or un-end a sentence after this word"), () => cursor.fetch() || this.#put());
    keys.add(["Esc"], "", () => {
      this.#setMoving(undefined);
      cursor.onMove();
    });
  }

  fits() {
    return true;
  }

  update() {
    this.ends = this.case.places.filter((place) => place.value?.length).map((place) => place.end);
    this.#setMoving(undefined);
  }

  /** @param {number} start @param {number} end */
  #near(start, end) {
    return between(this.case.places, start, end, (place) => place.end);
  }

  /** @returns {Place} */
  #placeAtCursor() {
    const { end } = this.cursor.span;
    const votes = this.case.annotators.map(() => []);
    return this.#near(end, end)[0] ?? { start: end, end, votes, value: [], provenance: "", open: false };
  }

  get dispute() {
    return this.#moving ?? this.#placeAtCursor().dispute;
  }

  get places() {
    return this.dispute?.places ?? [this.#placeAtCursor()];
  }

  /** On the last word, or at the start of the next sentence. */
  get surroundings() {
    const { places } = this;
    return { start: places[0].end - 1, end: this.text.cut(places[places.length - 1].end).next + 1 };
  }

  /** @param {Dispute} dispute */
  select(dispute) {
    this.#setMoving(undefined);
    this.cursor.moveTo(dispute.start - 1);
  }

  /** @param {Place} place */
  #draw({ end, value, provenance, dispute }) {
    const ruled = provenance === "expert" || provenance === "majority";
    const shape = !value
      ? "disputed"
      : value.length
        ? ruled
          ? "decided"
          : "agreed"
        : dispute?.open
          ? "disputed"
          : "removed";
    const drawn = [this.sign(end, `end ${shape}`)];
    if (dispute && dispute === this.dispute) drawn.push(this.onLastWord(end, "in-hand"));
    else if (dispute && (dispute.open || this.case.isFeedback)) drawn.push(this.onLastWord(end, "in-dispute"));
    return drawn;
  }

  /** Each sheet's version, and then whichever of "a cut" and "no cut" nobody chose. */
  options() {
    const { places } = this;
    const options = this.case.versions(places);
    const extras = places.length > 1 ? [places.map(() => [])] : [[CUT], [[]]];
    for (const values of this.case.state.can_decide && this.text.wordAfter(places[0].end) ? extras : []) {
      if (!options.some((option) => same(option.values, values))) options.push({ values, who: [] });
    }
    return options;
  }

  /** A version as the text with its cuts. @param {Value[]} values */
  show(values) {
    const { text, places } = this;
    let from = text.wordAfter(places[0].end - CONTEXT)?.start ?? 0;
    /** @type {(Node | string)[]} */
    const parts = ["… "];
    const last = text.wordBefore(places[places.length - 1].end + CONTEXT)?.end ?? from;
    const others = this.#near(from + 1, last - 1).filter((place) => place.value?.length && !places.includes(place));
    const cuts = [...places.filter((_, index) => values[index].length), ...others].sort((a, b) => a.end - b.end);
    for (const place of cuts) {
      const sign = others.includes(place)
        ? h("span", { className: "muted", ariaHidden: "true" }, " | ")
        : h("span", { className: "cut", role: "img", ariaLabel: t("sentence ends") }, " ‖ ");
      const { end, next } = text.cut(place.end);
      parts.push(text.quote(from, end), sign);
      from = next;
    }
    return [...parts, text.quote(from, Math.max(from, last)), " …"];
  }

  /** @param {Dispute} dispute */
  summary({ start, end }) {
    return this.text.quote(this.text.wordAfter(start - 20)?.start ?? 0, Math.min(end + 30, this.text.length));
  }

  /** @param {Dispute} dispute */
  size({ places }) {
    return places.filter(({ votes }) => votes.some((vote) => vote?.length)).length > 1 ? t("a near miss") : "";
  }

  /** @param {Value[]} values */
  request(values) {
    return this.places.map(({ start, end }, index) => ({ start, end, labels: values[index] }));
  }

  /** @param {Dispute | undefined} dispute */
  #setMoving(dispute) {
    this.#moving = dispute;
    if (has("#elsewhere")) $("#elsewhere").ariaPressed = String(Boolean(dispute));
  }

  #arm() {
    if (!this.dispute) return hint(t("Go to a dispute first. Any other word takes a boundary with the space bar."));
    this.#setMoving(this.#moving ? undefined : this.dispute);
    if (this.#moving) hint(t("Click the word that ends the sentence, or go there and press the space bar."));
  }

  #put() {
    const { end, value, dispute } = this.#placeAtCursor();
    // In an open dispute, choosing one word rejects the others.
    const settling = this.#moving ?? (dispute?.open ? dispute : undefined);
    const others = settling?.places.filter((place) => place.end !== end) ?? [];
    const here = { start: end, end, labels: settling || !value?.length ? CUT : [] };
    const rejected = others.map((place) => ({ start: place.end, end: place.end, labels: [] }));
    this.deciding.decide([...rejected, here], Boolean(settling));
  }
}
