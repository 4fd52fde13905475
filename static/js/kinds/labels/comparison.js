/**
 * Labels in adjudication: the sheets' bands side by side, and what can be chosen for the sentences in hand.
 * There is a place for each sentence, and a value is a list of label ids.
 *
 * @import { Case, CaseState, Dispute, Place, Value } from "../../comparison/case.js"
 * @import { Comparing, Deciding, PageData, Sentence } from "../protocol.js"
 */
import { same } from "../../comparison/case.js";
import { $, h, has, swatch } from "../../dom.js";
import { t, tn } from "../../i18n.js";
import { runs } from "../../text/sorted.js";
import { band, LabelPage, names } from "./page.js";

const LANE = 18; // pixels
const GOLD_GAP = 10;

/** @param {number} lane @param {number} lanes */
const leftOf = (lane, lanes) => lane * LANE + (lane === lanes - 1 ? GOLD_GAP : 0);

/** @param {Place} place @returns {Sentence} */
const sentenceOf = ({ start, end, votes, open }) => [start, end, open || !votes.length || votes.some(Boolean)];

/** @implements {Comparing} */
export default class LabelComparison extends LabelPage {
  /** The boxes for labels of the expert's own. @type {HTMLInputElement[]} */
  #inputs = [];

  /**
   * @param {PageData} data
   * @param {Case} theCase
   * @param {Deciding} deciding
   */
  constructor(data, theCase, deciding) {
    const lanes = theCase.annotators.length + Number(!theCase.isFeedback);
    super(data, theCase.places.map(sentenceOf), lanes * LANE + GOLD_GAP);
    this.case = theCase;
    this.workspace.view.paragraphDecorators.push((element, index) => this.#draw(element, index));
    this.workspace.strip.layers.push(() =>
      this.labels.map(({ id, colour }) => {
        const places = theCase.places.filter((place) => place.value?.includes(id));
        return { colour, side: "left", places: places.map(({ start, end }) => [start, end]) };
      }),
    );
    this.update();
    new ResizeObserver(() => this.#alignNames()).observe(this.workspace.view.scroller);
    if (has("#own-labels")) this.#offerOwnLabels($("#own-labels", HTMLFormElement), deciding);
  }

  /** @param {HTMLFormElement} form @param {Deciding} deciding */
  #offerOwnLabels(form, deciding) {
    const { labels, workspace } = this;
    const inputs = labels.map(({ id }) => h("input", { type: "checkbox", value: String(id) }));
    this.#inputs = inputs;
    $("#own-labels .row").append(
      ...labels.map(({ title }, at) => h("label", { className: "check" }, inputs[at], title)),
    );
    form.addEventListener("change", ({ target }) => {
      if (!this.multi) for (const input of inputs) input.checked &&= input === target;
    });
    form.addEventListener("keydown", (event) => {
      const input = inputs[labels.findIndex(({ key }) => key === event.key)];
      if (input) event.repeat || input.click();
      else if (event.key === "Enter") form.requestSubmit();
      else if (event.key === "Escape") workspace.focus();
      else return;
      event.preventDefault();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const chosen = inputs.filter((input) => input.checked).map((input) => Number(input.value));
      chosen.sort((a, b) => a - b);
      if (this.inScope()) deciding.take(this.places.map(() => chosen));
      workspace.focus();
    });
    workspace.keys.add(["e"], t("Set other labels: then their keys, and Enter"), () => inputs[0]?.focus());
  }

  /** The text is set by sentences and lanes. @param {CaseState} state */
  fits({ annotators, places }) {
    return (
      annotators.length === this.case.annotators.length &&
      places.length === this.sentences.length &&
      places.every(([start], index) => start === this.sentences[index][0])
    );
  }

  update() {
    const lanes = this.case.annotators.map((name) => this.case.nameOf(name));
    const key = this.labels.map((label) => h("span", { className: "nowrap" }, swatch(label), ` ${label.title}`));
    const heads = [...lanes, ...(this.case.isFeedback ? [] : [t("gold")])].map((name, lane, all) =>
      h("span", { title: name, "--left": `${leftOf(lane, all.length)}px` }, name),
    );
    $("#lane-names").replaceChildren(...heads);
    $("#lane-key").replaceChildren(...key);
  }

  /** The text is centred, and the names have to stand over its bands. */
  #alignNames() {
    const { root } = this.workspace.view;
    const left = root.getBoundingClientRect().left - $("#lanes").getBoundingClientRect().left;
    $("#lane-names").style.marginLeft = `${left}px`;
    $("#lane-names").style.width = root.style.getPropertyValue("--margin");
  }

  get places() {
    const { selected, index } = this.cursor;
    return (selected.length ? selected : [index]).map((at) => this.case.places[at]);
  }

  get dispute() {
    const { places } = this;
    return places.every((place) => place.dispute === places[0].dispute) ? places[0].dispute : undefined;
  }

  get surroundings() {
    return this.cursor.span;
  }

  /** @param {Dispute} dispute */
  select({ places }) {
    this.cursor.select(this.case.places.indexOf(places[places.length - 1]), this.case.places.indexOf(places[0]));
  }

  /** @param {Value} ids */
  #named(ids) {
    return this.labels.filter(({ id }) => ids.includes(id));
  }

  /** @param {Place | undefined} place */
  #lanes(place) {
    return place ? [...place.votes, ...(this.case.isFeedback ? [] : [place.value])] : [];
  }

  /** @param {HTMLElement} element @param {number} index */
  #draw(element, index) {
    const [place, before] = [this.case.places[index], this.case.places[index - 1]];
    const lanes = this.#lanes(place);
    for (const [lane, ids] of lanes.entries()) {
      const left = leftOf(lane, lanes.length);
      const labels = this.#named(ids ?? []);
      const width = (LANE - 6) / labels.length;
      const first = same(ids, this.#lanes(before)[lane]) ? "" : "first";
      if (!ids && lane === place.votes.length) element.append(band("none", left, LANE - 6, "open"));
      else if (!labels.length) element.append(band("var(--line)", left + (LANE - 7) / 2, 1));
      element.append(...labels.map(({ colour }, at) => band(colour, left + at * width, width, first)));
    }
    if (place.open && !place.value) element.append(names(this.#votes(place)));
    else if (place.value?.length && !same(place.value, before?.value)) element.append(names(this.#named(place.value)));
    if (place.open || (place.dispute && this.case.isFeedback)) element.classList.add("contested");
  }

  /** How many chose what, the most first. @param {Place} place */
  #votes(place) {
    const versions = this.case.versions([place]).sort((one, other) => other.who.length - one.who.length);
    return versions.map(({ values: [ids], who }) => {
      const labels = this.#named(ids);
      const title = labels.map((label) => label.title).join(", ") || t("No label");
      return { title: `${who.length} × ${title}`, colour: labels[0]?.colour ?? "var(--line)" };
    });
  }

  options() {
    const { places } = this;
    const values = places.flatMap((place) => (place.value ? [place.value] : place.votes));
    for (const input of this.#inputs) input.checked = values.every((ids) => !ids || ids.includes(Number(input.value)));
    return this.case.versions(places);
  }

  /** A version as its labels, run by run. @param {Value[]} values */
  show(values) {
    const parts = runs([...values.keys()], (one, other) => same(values[one], values[other]));
    return parts.slice(0, 6).flatMap(([first, last], at) => {
      const labels = this.#named(values[first]).flatMap((label) => [swatch(label), ` ${label.title} `]);
      const length = values.length > 1 ? `(${tn("{count} sentence", "{count} sentences", last - first + 1)})` : "";
      const then = at ? [", ", t("then"), " "] : [];
      const more = at === 5 && parts.length > 6 ? " …" : "";
      return [...then, ...(labels.length ? labels : [t("No label"), " "]), length, more];
    });
  }

  /** @param {Dispute} dispute */
  summary({ start, end }) {
    return this.text.quote(start, Math.min(end, start + 80));
  }

  /** @param {Dispute} dispute */
  size(dispute) {
    const [selected, count] = [this.places.length, dispute.places.length];
    if (selected < count) return t("{selected} of its {count} sentences", { selected, count });
    return tn("{count} sentence", "{count} sentences", count);
  }

  /** @param {Value[]} values */
  request(values) {
    const { selected } = this.cursor;
    const valueAt = new Map(selected.map((index, at) => [index, values[at]]));
    return runs(selected, (one, other) => same(valueAt.get(one), valueAt.get(other))).map(([first, last]) => {
      return { start: this.case.places[first].start, end: this.case.places[last].end, labels: valueAt.get(first) };
    });
  }
}
