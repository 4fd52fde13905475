/**
 * Spans and links in adjudication. A place is one span or link that anyone marked, and a value holds its label
 * or nothing. Every version stands in the text, with the names of who chose it.
 *
 * @import { Case, Dispute, Place, Value } from "../../comparison/case.js"
 * @import { Comparing, Deciding, Marked, PageData } from "../protocol.js"
 * @import { Labelled, Link } from "./marks.js"
 */
import { same, stretchOf } from "../../comparison/case.js";
import { h, has } from "../../dom.js";
import { t, tn } from "../../i18n.js";
import { overlap } from "./extents.js";
import { endsOf, onTheWire } from "./marks.js";
import { OwnVersion } from "./own_version.js";
import { SpanPage } from "./page.js";

const CONTEXT = 30; // characters

/** A place's detail is its mark's label, and then that mark's own detail. @param {Marked} place @returns {Marked} */
function markedAt({ start, end, detail = [] }) {
  return { start, end, label: Number(detail[0]), detail: detail.slice(1) };
}

/** As on the server, since a link's ends may move while it is discussed. @param {Marked} comment @param {Place} place */
function concerns(comment, place) {
  const [about, here] = [comment, place].map((one) => (one.detail?.length === 5 ? endsOf(markedAt(one)) : [one]));
  return comment.detail?.[0] !== 0 && about.length === here.length && about.every((end, at) => overlap(end, here[at]));
}

/** @implements {Comparing} */
export default class SpanComparison extends SpanPage {
  /** @type {Map<Labelled | Link, Place>} */
  placeOf = new Map();
  /** @type {Map<Place, Labelled | Link>} */
  markOf = new Map();
  /** The dispute whose rejected versions are drawn. @type {Dispute | undefined} */
  #opened;

  /**
   * @param {PageData} data
   * @param {Case} theCase
   * @param {Deciding} deciding
   */
  constructor(data, theCase, deciding) {
    super(data);
    this.case = theCase;
    theCase.concerns = concerns;
    this.update();
    if (has("#own-version") && theCase.state.can_decide) this.own = new OwnVersion(this, deciding);
    this.listeners.push(() => {
      if (this.dispute === this.#opened) return;
      this.#opened = this.dispute;
      this.workspace.view.refresh();
    });
  }

  fits() {
    return true;
  }

  update() {
    const { places } = this.case;
    const made = this.marks.load(places.map((place) => ({ ...markedAt(place), ...this.#looks(place) })));
    this.placeOf = new Map(made.map((mark, at) => [mark, places[at]]));
    this.markOf = new Map(made.map((mark, at) => [places[at], mark]));
    this.keepInHand();
  }

  /** Who marked it. @param {Place} place */
  who({ votes }) {
    return this.case.annotators.filter((_, at) => votes[at]?.length).map((name) => this.case.nameOf(name));
  }

  /** @param {Place} place */
  #looks(place) {
    const [taken, who] = [Boolean(place.value?.length), this.who(place)];
    if (!place.dispute) return { look: taken ? "" : "rejected" };
    if (this.case.isFeedback) return { look: taken ? "unsure" : "open unsure", note: `· ${who.join(", ")}` };
    const note = `· ${[...(taken ? [`✓ ${t("gold")}`] : []), ...(place.open || !taken ? who : [])].join(", ")}`;
    if (place.open) return { look: taken ? "unsure" : "open unsure", note };
    return { look: taken ? "" : "rejected", note };
  }

  /** What was rejected shows only while its dispute is in hand. @param {Labelled | Link} mark */
  isShown(mark) {
    if (mark.look !== "rejected") return true;
    const opened = this.#opened?.places.map((place) => this.markOf.get(place)) ?? [];
    return opened.some(
      (one) => one === mark || (one && "source" in one && (one.source === mark || one.target === mark)),
    );
  }

  /** The place of what is in hand, or else a disputed span on those words. */
  get #place() {
    const mark = this.link ?? this.cursor.held;
    if (mark) return this.placeOf.get(mark);
    const places = this.marks.on(this.cursor.span).flatMap((span) => this.placeOf.get(span) ?? []);
    return places.find((place) => place.open) ?? places.find((place) => place.dispute);
  }

  get dispute() {
    return this.#place?.dispute;
  }

  /** @returns {Place[]} */
  get places() {
    const [place, { start, end }] = [this.#place, this.cursor.span];
    return place?.dispute?.places ?? [place ?? { start, end, votes: [], value: null, open: false, provenance: "" }];
  }

  get surroundings() {
    const { start, end } = stretchOf(this.places);
    const { view } = this.workspace;
    if (!view.paragraphs.length) return { start, end }; // before the text is set
    return { start: view.paragraphAt(start).start, end: view.paragraphAt(end - 1).end };
  }

  /** @param {Dispute} dispute */
  select({ places }) {
    const first = places.find((place) => place.open) ?? places.find((place) => place.value?.length) ?? places[0];
    const mark = this.markOf.get(first);
    if (mark && "source" in mark) this.takeLink(mark, mark.source);
    else if (mark) this.take(mark);
  }

  /** Each annotator's version, and then nothing at all. */
  options() {
    const { places } = this;
    this.own?.offer(places);
    if (!this.#place) return [];
    const [versions, nothing] = [this.case.versions(places), places.map(() => [])];
    const lacking = !this.case.isFeedback && !versions.some(({ values }) => same(values, nothing));
    return lacking ? [...versions, { values: nothing, who: [] }] : versions;
  }

  /** @param {Labelled | Link} mark @param {number} limit @returns {HTMLElement} */
  chip(mark, limit = 120) {
    const { title, colour } = this.labelOf(mark);
    if (!("source" in mark)) {
      return h("span", { className: "chip", "--colour": colour }, this.quote(mark, limit), " ", h("small", {}, title));
    }
    const [source, target] = [this.chip(mark.source, 60), this.chip(mark.target, 60)];
    return h("span", {}, source, h("small", { className: "link-sign", "--colour": colour }, ` → ${title} → `), target);
  }

  /** The marks of a version, with the words around them. @param {Value[]} values */
  show(values) {
    const { places, text } = this;
    const marks = places.flatMap((place, at) => (values[at]?.length ? (this.markOf.get(place) ?? []) : []));
    if (!marks.length)
      return [h("span", { className: "muted" }, places[0].detail?.length === 1 ? t("No span") : t("No link"))];
    const spans = marks.flatMap((mark) => ("source" in mark ? [] : [mark]));
    if (!spans.length || spans.some((span, at) => at > 0 && overlap(span, spans[at - 1]))) {
      return marks.flatMap((mark, at) => [at ? " + " : "", this.chip(mark)]);
    }
    const { start, end } = stretchOf(places);
    const around = (/** @type {number} */ from, /** @type {number} */ to) => text.quote(from, to, 80);
    const lead = around(Math.max(0, start - CONTEXT), start).replace(/^\S* /, "… ");
    const tail = around(end, Math.min(text.length, end + CONTEXT)).replace(/ \S*$/, " …");
    const inPlace = spans.flatMap((span, at) => [around(at ? spans[at - 1].end : start, span.start), this.chip(span)]);
    return [lead, ...inPlace, around(spans[spans.length - 1].end, end), tail];
  }

  /** @param {Dispute} dispute */
  summary({ places, start, end }) {
    const mark = this.markOf.get(places[0]);
    return mark && "source" in mark ? `→ ${this.inWords(mark)}` : this.quote({ start, end });
  }

  /** @param {Dispute} dispute */
  size({ places }) {
    if (places[0].detail?.length === 1) return tn("{count} span", "{count} spans", places.length);
    return tn("{count} link", "{count} links", places.length);
  }

  /** @param {Place[]} places */
  subject(places) {
    const [{ start, end, detail = [] }] = places;
    return detail.length > 1 ? { start, end, detail } : stretchOf(places);
  }

  /** @param {Labelled | Link} mark @param {boolean} taken */
  verdict(mark, taken) {
    const { start, end, label, detail } = onTheWire(mark);
    return { start, end, labels: taken ? [label] : [], detail: [label, ...detail] };
  }

  /** @param {Value[]} values */
  request(values) {
    return this.places.map(({ start, end, detail }, at) => ({ start, end, detail, labels: values[at] }));
  }
}
