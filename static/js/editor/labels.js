/** Labelling sentences. */
import { $, h, hint } from "../dom.js";
import { t } from "../i18n.js";
import { band, names, sentenceLabels, swatch } from "../text/labels.js";
import { firstIndex, runs } from "../text/sorted.js";

const LANE = 9; // pixels
const MAX_LANES = 12;

/** A multi-label layer gives each label a lane of its own. */
export const marginFor = ({ kind, labels }) => LANE * (kind === "multi" ? Math.min(labels.length, MAX_LANES) : 1) + 4;

const same = (one, other) => one.size === other.size && [...one].every((label) => other.has(label));

export class Labels {
  kind = "label";
  /** For each sentence, its label ids. @type {Set<number>[]} */
  carried = [];

  constructor(workspace, edit, { kind, labels }) {
    const { view, cursor, keys, strip, text, sentences } = workspace;
    Object.assign(this, { text, sentences, cursor, edit, labels, multi: kind === "multi" });
    view.paragraphDecorators.push((element, index) => this.#draw(element, index));
    strip.layers.push(() => [
      ...labels.map(({ id, colour }) => ({ colour, side: "left", places: this.#spans(this.#having(id)) })),
      { colour: "--warn", side: "right", places: this.doubtfulPlaces.map((offset) => [offset]) },
    ]);
    this.buttons = labels.map((label) => {
      const toggle = () => this.#toggle(label.id);
      if (label.key) keys.add([label.key], t("Set or remove “{label}”", { label: label.title }), toggle);
      return h(
        "button",
        { onclick: toggle },
        label.key && h("kbd", {}, label.key),
        " ",
        swatch(label),
        ` ${label.title}`,
      );
    });
    $("#label-buttons").append(...this.buttons);
    keys.add(["0", "Backspace", "Delete"], t("Remove all labels"), () => this.#set(() => []), {
      button: "#clear-labels",
    });
    keys.add(["f"], t("From here on: select up to the next change of label"), () => this.#selectOnwards(), {
      button: "#from-here",
    });
    cursor.onMove = () => this.#showPressed();
  }

  load(state) {
    this.carried = sentenceLabels(this.text, this.sentences, state.marks);
    this.suggested = sentenceLabels(
      this.text,
      this.sentences,
      state.suggestions.toSorted((a, b) => a[0] - b[0]),
    );
    this.doubts = new Map(state.doubts.map((doubt) => [this.#indexAt(doubt[0]), doubt]));
    this.#showPressed();
  }

  apply({ start, end, label, on }) {
    for (let at = this.#indexAt(start); this.sentences[at]?.[0] < end; at++) {
      if (on && !this.multi) this.carried[at].clear();
      if (on) this.carried[at].add(label);
      else this.carried[at].delete(label);
    }
    this.#showPressed();
  }

  get doubtfulPlaces() {
    return [...this.doubts.keys()].sort((a, b) => a - b).map((index) => this.sentences[index][0]);
  }

  describe() {
    const { index } = this.cursor;
    const titles = this.#labelsOf(index).map(({ title }) => title);
    const [, , label, probability] = this.doubts.get(index) ?? [];
    const doubted = this.labels.find(({ id }) => id === label);
    const carried = `${titles.join(", ") || t("No label")}.`;
    if (!doubted) return carried;
    const doubt = { percent: Math.round(probability * 100), label: doubted.title };
    return `${carried} ${t("Doubtful: the model is {percent}% sure of “{label}”.", doubt)}`;
  }

  #indexAt(offset) {
    return firstIndex(this.sentences, (sentence) => sentence[1] > offset);
  }

  #labelsOf(index) {
    return this.labels.filter(({ id }) => this.carried[index].has(id));
  }

  #having(label) {
    return [...this.carried.keys()].filter((index) => this.carried[index].has(label));
  }

  #spans(indices) {
    return runs(indices).map(([first, last]) => [this.sentences[first][0], this.sentences[last][1]]);
  }

  #draw(element, index) {
    const [mine, before] = [this.carried[index], this.carried[index - 1] ?? new Set()];
    for (const label of this.#labelsOf(index)) {
      const lane = this.multi ? this.labels.indexOf(label) % MAX_LANES : 0;
      const classes = [!before.has(label.id) && "first", this.suggested[index].has(label.id) && "suggested"];
      element.append(band(label.colour, lane * LANE, LANE - 3, classes.filter(Boolean).join(" ")));
    }
    if (mine.size && (!same(mine, before) || index === this.cursor.index)) element.append(names(this.#labelsOf(index)));
    if (this.doubts.has(index) && same(mine, this.suggested[index])) element.classList.add("unsure");
  }

  #allHave(label) {
    return this.cursor.selected.every((index) => this.carried[index]?.has(label));
  }

  #showPressed() {
    for (const [at, button] of this.buttons.entries()) button.ariaPressed = String(this.#allHave(this.labels[at].id));
  }

  #toggle(label) {
    const on = !this.#allHave(label);
    this.#set((old) => (on ? [...(this.multi ? old : []), label] : [...old].filter((other) => other !== label)));
  }

  /** Give each selected sentence the labels that `wanted` makes of its present ones. */
  #set(wanted) {
    if (!this.cursor.isInView) {
      this.cursor.view.reveal(this.cursor.offset);
      return hint(t("Nothing was changed, as the selection was out of sight. Here it is."));
    }
    const { selected } = this.cursor;
    const before = new Map(selected.map((index) => [index, new Set(this.carried[index])]));
    const after = new Map(selected.map((index) => [index, new Set(wanted(before.get(index)))]));
    const steps = (from, to) =>
      [false, true].flatMap((on) =>
        this.labels.flatMap(({ id }) => {
          const changed = selected.filter((index) => to.get(index).has(id) === on && from.get(index).has(id) !== on);
          return this.#spans(changed).map(([start, end]) => ({ kind: this.kind, start, end, label: id, on }));
        }),
      );
    const forward = steps(before, after);
    if (forward.length) this.edit(forward, steps(after, before));
  }

  #selectOnwards() {
    const [first] = this.cursor.range;
    let last = first;
    while (last + 1 < this.carried.length && same(this.carried[last + 1], this.carried[first])) last++;
    this.cursor.select(last, first);
    if (last + 1 < this.carried.length) hint(t("Selected from here to the next change of label. Now choose a label."));
    else hint(t("Selected from here to the end. Now choose a label."));
  }
}
