/** Labels in adjudication: the sheets' bands side by side, and what can be chosen for the sentences in hand. */
import { $, h } from "../dom.js";
import { t, tn } from "../i18n.js";
import { band, names, swatch } from "../text/labels.js";
import { runs } from "../text/sorted.js";
import { sameLabels } from "./case.js";

const LANE = 22; // pixels
const GOLD_GAP = 10;

export const marginFor = (theCase) => (theCase.annotators.length + !theCase.isFeedback) * LANE + GOLD_GAP;

export class LabelComparison {
  constructor(workspace, theCase, decide, { kind, labels }) {
    const { view, cursor, keys, strip, text } = workspace;
    Object.assign(this, { cursor, text, labels, case: theCase });
    view.paragraphDecorators.push((element, index) => this.#draw(element, index));
    strip.layers.push(() =>
      labels.map(({ id, colour }) => {
        const places = theCase.places.filter((place) => place.value?.includes(id));
        return { colour, side: "left", places: places.map(({ start, end }) => [start, end]) };
      }),
    );
    this.update();
    const form = $("#own-labels");
    if (!form) return;
    this.inputs = labels.map(({ id }) => h("input", { type: "checkbox", value: id }));
    const choice = (label, at) => h("label", { className: "check" }, this.inputs[at], label.title);
    form.querySelector(".row").append(...labels.map(choice));
    const keepOne = (input) => {
      if (kind !== "multi") for (const other of this.inputs) other.checked &&= other === input;
    };
    form.addEventListener("change", (event) => keepOne(event.target));
    form.addEventListener("keydown", (event) => {
      const input = this.inputs[labels.findIndex(({ key }) => key === event.key)];
      if (input) input.click();
      else if (event.key === "Enter") form.requestSubmit();
      else if (event.key === "Escape") workspace.focus();
      else return;
      event.preventDefault();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const chosen = this.inputs.filter((input) => input.checked).map((input) => Number(input.value));
      decide(this.request(this.places.map(() => chosen)), true);
      workspace.focus();
    });
    keys.add(["e"], t("Set other labels: then their keys, and Enter"), () => this.inputs[0]?.focus());
  }

  /** Call after the case has changed. */
  update() {
    const lanes = this.case.annotators.map((name) => this.case.nameOf(name));
    const key = this.labels.map((label) => h("span", { className: "nowrap" }, swatch(label), ` ${label.title}`));
    const order = [...lanes, ...(this.case.isFeedback ? [] : [t("gold")])].join(", ");
    $("#lanes").replaceChildren(
      h("span", { className: "muted" }, t("Bands from the left: {order}.", { order })),
      ...key,
    );
  }

  get places() {
    return this.cursor.selected.map((index) => this.case.places[index]);
  }

  get dispute() {
    const { places } = this;
    return places.every((place) => place.dispute === places[0].dispute) ? places[0]?.dispute : undefined;
  }

  get surroundings() {
    return this.cursor.span;
  }

  select({ places }) {
    this.cursor.select(this.case.places.indexOf(places.at(-1)), this.case.places.indexOf(places[0]));
  }

  #named(ids) {
    return this.labels.filter(({ id }) => ids.includes(id));
  }

  #draw(element, index) {
    const [place, before] = [this.case.places[index], this.case.places[index - 1]];
    const lanes = (one) => (one ? [...one.votes, ...(this.case.isFeedback ? [] : [one.value])] : []);
    lanes(place).forEach((ids, lane, all) => {
      const left = lane * LANE + (lane === all.length - 1 ? GOLD_GAP : 0);
      if (!ids && lane === place.votes.length) {
        element.append(band("none", left, LANE - 6, "open"));
        return;
      }
      const labels = this.#named(ids ?? []);
      const width = (LANE - 6) / labels.length;
      const first = sameLabels(ids, lanes(before)[lane]) ? "" : "first";
      if (!labels.length) element.append(band("var(--line)", left + (LANE - 7) / 2, 1));
      element.append(...labels.map(({ colour }, at) => band(colour, left + at * width, width, first)));
    });
    if (place.value?.length && !sameLabels(place.value, before?.value)) element.append(names(this.#named(place.value)));
    if (!place.value || (place.dispute && this.case.isFeedback)) element.classList.add("contested");
  }

  options() {
    const { places } = this;
    const agreed = (id) =>
      places.every((place) => (place.value ? [place.value] : place.votes).every((ids) => !ids || ids.includes(id)));
    for (const input of this.inputs ?? []) input.checked = agreed(Number(input.value));
    return this.case.versions(places);
  }

  /** A version as its labels, run by run. */
  show(values) {
    const parts = runs([...values.keys()], (one, other) => sameLabels(values[one], values[other]));
    return parts.slice(0, 6).flatMap(([first, last], at) => {
      const labels = this.#named(values[first]).flatMap((label) => [swatch(label), ` ${label.title} `]);
      const length = values.length > 1 ? `(${tn("{count} sentence", "{count} sentences", last - first + 1)})` : "";
      const then = at ? [", ", t("then"), " "] : [];
      return [
        ...then,
        ...(labels.length ? labels : [t("No label"), " "]),
        length,
        at === 5 && parts.length > 6 ? " …" : "",
      ];
    });
  }

  summary({ start, end }) {
    return this.text.quote(start, Math.min(end, start + 80));
  }

  /** What to send for one value at each place in hand. */
  request(values) {
    const { selected } = this.cursor;
    const valueAt = new Map(selected.map((index, at) => [index, values[at]]));
    return runs(selected, (one, other) => sameLabels(valueAt.get(one), valueAt.get(other))).map(([first, last]) => {
      return { start: this.case.places[first].start, end: this.case.places[last].end, labels: valueAt.get(first) };
    });
  }
}
