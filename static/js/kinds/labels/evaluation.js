/**
 * Models' labels against gold's.
 *
 * @import { Evaluating, Label, Model, PageData } from "../protocol.js"
 */
import { hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { inGold, inModel, isError, LETTERS, verdictsIn } from "../../learning/figures.js";
import { band, LabelPage, names } from "./page.js";

const LANE = 14; // pixels
const SIGNS = { right: "✓", extra: "×", missed: "○" };

/** @implements {Evaluating} */
export default class LabelEvaluation extends LabelPage {
  /** @type {Model[]} */
  #models = [];

  /** @param {PageData} data */
  constructor(data) {
    super(data, data.sentences ?? [], 3 * LANE + 4);
    /** @type {Record<number, Label>} */
    this.byId = Object.fromEntries(data.labels.map((label) => [label.id, label]));
    this.workspace.view.paragraphDecorators.push((element, index) => this.#draw(element, index));
  }

  /** @param {Model[]} models */
  load(models) {
    this.#models = models;
  }

  /** @param {Model} model */
  describe(model) {
    return verdictsIn(model, this.position).map(({ kind, label, probability }) => {
      const values = { label: this.byId[label].title, percent: Math.round(probability * 100) };
      if (kind === "right") return t("“{label}” is right ({percent}% likely).", values);
      return kind === "extra"
        ? t("“{label}” is not in gold ({percent}% likely).", values)
        : t("Misses gold's “{label}” ({percent}% likely).", values);
    });
  }

  /** @param {Model} model */
  correction(model) {
    if (!model.sets_all) hint(t("This model does not know every label. Open the document's gold to change it."));
    if (!model.sets_all || !this.inScope()) return [];
    const labels = verdictsIn(model, this.position)
      .filter(inModel)
      .map(({ label }) => label);
    return [{ ...this.cursor.sentence, labels }];
  }

  /** @param {HTMLElement} element @param {number} index */
  #draw(element, index) {
    const found = this.#models.map((model) => verdictsIn(model, this.sentences[index][0]));
    const lanes = [found.flat().filter(inGold), ...found.map((verdicts) => verdicts.filter(inModel))];
    for (const [lane, verdicts] of lanes.entries()) {
      const ids = [...new Set(verdicts.map(({ label }) => label))];
      const [width, className] = [(LANE - 4) / ids.length, lane ? "suggested" : ""];
      element.append(...ids.map((id, at) => band(this.byId[id].colour, lane * LANE + at * width, width, className)));
    }
    const wrong = found.flatMap((verdicts, at) =>
      verdicts.filter(isError).map(({ label, kind }) => {
        return { ...this.byId[label], title: `${LETTERS[at]} ${SIGNS[kind]} ${this.byId[label].title}` };
      }),
    );
    if (!wrong.length) return;
    element.classList.add("contested");
    element.append(names(wrong));
  }
}
