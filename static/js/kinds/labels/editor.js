/**
 * Labelling sentences.
 *
 * @import { Change, Edit, Editing, EditorData, SheetState, Suggestion } from "../protocol.js"
 * @typedef {Map<number, Set<number>>} Labelling Label ids by the index of the sentence, ascending.
 */
import { $, h, hint, swatch } from "../../dom.js";
import { t } from "../../i18n.js";
import { runs } from "../../text/sorted.js";
import { LabelPage, sameSet } from "./page.js";

/** @implements {Editing} */
export default class LabelEditor extends LabelPage {
  /** For each sentence, its label ids. @type {Set<number>[]} */
  #carried = [];
  /** @type {Set<number>[]} */
  #suggested = [];
  /** By the index of the sentence. @type {Map<number, Suggestion>} */
  #doubts = new Map();
  /** "From here on" asks for a label, so the next one is set even if the run has it already. */
  #onwards = false;

  /** @param {EditorData} data @param {Edit} edit */
  constructor(data, edit) {
    super(data);
    this.edit = edit;
    const { view, cursor, keys, strip } = this.workspace;
    view.paragraphDecorators.push((element, index) => this.#draw(element, index));
    strip.layers.push(() =>
      this.labels.map(({ id, colour }) => ({ colour, side: "left", places: this.#spans(this.#having(id)) })),
    );
    strip.layers.push(() => ({
      colour: "--warn",
      side: "right",
      places: [...this.#doubts.values()].map(([start]) => [start]),
    }));
    this.buttons = this.labels.map((label) => {
      const toggle = () => this.#toggle(label.id);
      if (label.key) keys.add([label.key], t("Set or remove “{label}”", { label: label.title }), toggle);
      const key = label.key && h("kbd", {}, label.key);
      return h("button", { onclick: toggle }, key, " ", swatch(label), ` ${label.title}`);
    });
    $("#label-buttons").append(...this.buttons);
    keys.add(["0", "Backspace", "Delete"], t("Remove all labels"), () => this.#set(() => []), {
      button: "#clear-labels",
    });
    keys.add(["f"], t("From here on: select up to the next change of label"), () => this.#selectOnwards(), {
      button: "#from-here",
    });
    cursor.onMove = () => {
      this.#onwards = false;
      this.#showPressed();
    };
  }

  /** @param {SheetState} state */
  load({ marks, suggestions, doubts }) {
    this.#carried = this.carriedBy(marks);
    this.#suggested = this.carriedBy(suggestions);
    this.#doubts = new Map(doubts.map((doubt) => [this.indexAt(doubt[0]), doubt]));
    this.#showPressed();
  }

  /** @param {Change} change */
  inverse(change) {
    const after = this.#after(change);
    return this.#changes(after, this.#now([...after.keys()]));
  }

  /** @param {Change} change */
  apply(change) {
    for (const [index, labels] of this.#after(change)) this.#carried[index] = labels;
    this.#showPressed();
    // The next sentence's band and name depend on these.
    return { start: change.start, end: this.sentences[this.indexAt(change.end)]?.[1] ?? change.end };
  }

  /** @param {Change} change */
  tell({ start, end, label, on }) {
    const title = this.labels.find(({ id }) => id === label)?.title ?? t("a removed label");
    const values = { quote: this.text.quote(start, end), label: title };
    return on ? t("set “{label}” on: {quote}", values) : t("remove “{label}” on: {quote}", values);
  }

  labelInHand() {
    return this.labels.find(({ id }) => this.#carried[this.cursor.index].has(id));
  }

  describe() {
    const { index } = this.cursor;
    const titles = this.labels.filter(({ id }) => this.#carried[index].has(id)).map(({ title }) => title);
    const [, , label, probability = 0] = this.#doubts.get(index) ?? [];
    const doubted = this.labels.find(({ id }) => id === label);
    const carried = `${titles.join(", ") || t("No label")}.`;
    if (!doubted) return carried;
    const doubt = { percent: Math.round(probability * 100), label: doubted.title };
    return `${carried} ${t("Doubtful: the model is {percent}% sure of “{label}”.", doubt)}`;
  }

  /** @param {number[]} indices @returns {Labelling} */
  #now(indices) {
    return new Map(indices.map((index) => [index, this.#carried[index]]));
  }

  /**
   * What a change makes of the sentences that it covers.
   * @param {Change} change
   * @returns {Labelling}
   */
  #after({ start, end, label = 0, on }) {
    const after = new Map();
    for (let at = this.indexAt(start); this.sentences[at]?.[0] < end; at++) {
      after.set(at, new Set(this.#with(this.#carried[at], label, Boolean(on))));
    }
    return after;
  }

  /**
   * @param {Set<number>} old
   * @param {number} label
   * @param {boolean} on
   */
  #with(old, label, on) {
    return on ? [...(this.multi ? old : []), label] : [...old].filter((other) => other !== label);
  }

  /**
   * The changes that lead from one to the other, removals first.
   * @param {Labelling} from
   * @param {Labelling} to
   */
  #changes(from, to) {
    return [false, true].flatMap((on) =>
      this.labels.flatMap(({ id }) => {
        const changed = [...to.keys()].filter((at) => to.get(at)?.has(id) === on && from.get(at)?.has(id) !== on);
        return this.#spans(changed).map(([start, end]) => ({ kind: "label", start, end, label: id, on }));
      }),
    );
  }

  /** @param {number} label */
  #having(label) {
    return [...this.#carried.keys()].filter((index) => this.#carried[index].has(label));
  }

  /** @param {number[]} indices */
  #spans(indices) {
    return runs(indices).map(([first, last]) => [this.sentences[first][0], this.sentences[last][1]]);
  }

  /** @param {HTMLElement} element @param {number} index */
  #draw(element, index) {
    this.drawSheet(element, index, this.#carried, this.#suggested[index]);
    if (this.#doubts.has(index) && sameSet(this.#carried[index], this.#suggested[index]))
      element.classList.add("unsure");
  }

  /** @param {number} label */
  #allHave(label) {
    const { selected } = this.cursor;
    return selected.length > 0 && selected.every((index) => this.#carried[index]?.has(label));
  }

  #showPressed() {
    for (const [at, button] of this.buttons.entries()) button.ariaPressed = String(this.#allHave(this.labels[at].id));
  }

  /** @param {number} label */
  #toggle(label) {
    const had = this.#allHave(label);
    if (had && this.#onwards) return hint(t("These sentences have that label already."));
    this.#set((old) => this.#with(old, label, !had));
  }

  /**
   * Give each selected sentence the labels that `wanted` makes of its present ones.
   * @param {(old: Set<number>) => number[]} wanted
   */
  #set(wanted) {
    if (!this.cursor.isInView) {
      this.cursor.view.reveal(this.cursor.offset);
      return hint(t("Nothing was changed, as the selection was out of sight. Here it is."));
    }
    if (!this.inScope()) return;
    const before = this.#now(this.cursor.selected);
    const changes = this.#changes(before, new Map([...before].map(([index, old]) => [index, new Set(wanted(old))])));
    if (changes.length) this.edit(changes);
  }

  #selectOnwards() {
    if (!this.inScope()) return;
    const [first] = this.cursor.range;
    let last = first;
    while (last + 1 < this.#carried.length && sameSet(this.#carried[last + 1], this.#carried[first])) last++;
    this.cursor.select(last, first);
    this.#onwards = true;
    if (last + 1 < this.#carried.length) hint(t("Selected from here to the next change of label. Now choose a label."));
    else hint(t("Selected from here to the end. Now choose a label."));
  }
}
