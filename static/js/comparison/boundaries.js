/** Boundaries in adjudication: what is drawn, and what can be chosen at the place in hand. */
import { $, h, hint } from "../dom.js";
import { t } from "../i18n.js";
import { endSign, LOOK_BACK, onLastWord } from "../text/ends.js";
import { between } from "../text/sorted.js";

const CUT = [0];
const CONTEXT = 34; // characters on each side of a version

export class BoundaryComparison {
  /** The dispute that the next chosen word will settle. */
  #moving = null;

  constructor(workspace, theCase, decide) {
    const { view, cursor, keys, strip, text } = workspace;
    Object.assign(this, { view, cursor, text, case: theCase, decide });
    view.decorators.push((start, end) => this.#near(start - LOOK_BACK, end).flatMap((place) => this.#draw(place)));
    strip.layers.push(() => ({ colour: "--accent", side: "left", faint: true, places: this.ends.map((end) => [end]) }));
    cursor.boundaries = () => this.ends;
    this.update();
    if (!$("#elsewhere")) return;
    cursor.onPick = () => this.#moving && this.#put();
    keys.add(["e"], t("Put this dispute's boundary elsewhere: then choose the word"), () => this.#arm(), {
      button: "#elsewhere",
    });
    keys.add(["Space", "Enter"], t("End or un-end a sentence after this word"), () => cursor.fetch() || this.#put());
    keys.add(["Esc"], "", () => this.#setMoving(null));
  }

  /** Call after the case has changed. */
  update() {
    this.ends = this.case.places.filter((place) => place.value?.length).map((place) => place.end);
    this.#setMoving(null);
  }

  #near(start, end) {
    return between(this.case.places, start, end, (place) => place.end);
  }

  #placeAtCursor() {
    const { end } = this.cursor.span;
    return this.#near(end, end)[0] ?? { start: end, end, votes: this.case.annotators.map(() => []), value: [] };
  }

  get dispute() {
    return this.#moving ?? this.#placeAtCursor().dispute;
  }

  get places() {
    return this.dispute?.places ?? [this.#placeAtCursor()];
  }

  /** Where notes on the place in hand may lie: on its last word, or at the start of the next sentence. */
  get surroundings() {
    return { start: this.places[0].end - 1, end: this.text.cut(this.places.at(-1).end).next + 1 };
  }

  select(dispute) {
    this.#setMoving(null);
    this.cursor.moveTo(dispute.start - 1);
  }

  #draw(place) {
    const ruled = place.provenance === "expert" || place.provenance === "majority";
    const kind = !place.value ? "disputed" : !place.value.length ? "removed" : ruled ? "decided" : "agreed";
    const drawn = [endSign(this.text, place.end, kind)];
    if (place.dispute && place.dispute === this.dispute) drawn.push(onLastWord(this.text, place.end, "in-hand"));
    else if (place.dispute?.open || (place.dispute && this.case.isFeedback))
      drawn.push(onLastWord(this.text, place.end, "in-dispute"));
    return drawn;
  }

  /** Each sheet's version, and then whichever of "a cut" and "no cut" nobody chose. */
  options() {
    const { places } = this;
    const options = this.case.versions(places);
    const extras = places.length > 1 ? [places.map(() => [])] : [[CUT], [[]]];
    for (const values of this.case.can_decide && this.text.wordAfter(places[0].end) ? extras : []) {
      if (!options.some((option) => JSON.stringify(option.values) === JSON.stringify(values)))
        options.push({ values, who: [] });
    }
    return options;
  }

  /** A version as the text with its cuts. */
  show(values) {
    const { text, places } = this;
    let from = text.wordAfter(Math.max(0, places[0].end - CONTEXT)).start;
    const parts = ["… "];
    const last = text.wordBefore(places.at(-1).end + CONTEXT).end;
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

  summary(dispute) {
    return this.text.quote(
      this.text.wordAfter(Math.max(0, dispute.start - 20)).start,
      Math.min(dispute.end + 30, this.text.length),
    );
  }

  /** What to send for one value at each place in hand. */
  request(values) {
    return this.places.map(({ start, end }, index) => ({ start, end, labels: values[index] }));
  }

  #setMoving(dispute) {
    this.#moving = dispute;
    if ($("#elsewhere")) $("#elsewhere").ariaPressed = String(Boolean(dispute));
  }

  #arm() {
    if (!this.dispute) return hint(t("Go to a dispute first. Any other word takes a boundary with the space bar."));
    this.#setMoving(this.#moving ? null : this.dispute);
    if (this.#moving) hint(t("Click the word that ends the sentence, or go there and press the space bar."));
  }

  #put() {
    const { end, value } = this.#placeAtCursor();
    // In an open dispute, choosing one word rejects the others.
    const settling = this.#moving ?? (value ? null : this.dispute);
    const others = settling?.places.filter((place) => place.end !== end) ?? [];
    const here = { start: end, end, labels: settling || !value.length ? CUT : [] };
    this.decide(
      [...others.map((place) => ({ start: place.end, end: place.end, labels: [] })), here],
      Boolean(settling),
    );
  }
}
