/**
 * Models' boundaries against gold's.
 *
 * @import { Evaluating, Model, PageData } from "../protocol.js"
 */
import { t } from "../../i18n.js";
import { inGold, isError, LETTERS, verdictsIn } from "../../learning/figures.js";
import { BoundaryPage, LOOK_BACK } from "./page.js";

/** @implements {Evaluating} */
export default class BoundaryEvaluation extends BoundaryPage {
  /** @type {Model[]} */
  #models = [];

  /** @param {PageData} data */
  constructor(data) {
    super(data);
    this.workspace.view.decorators.push((start, end) => this.#draw(start - LOOK_BACK, end));
  }

  /** @param {Model[]} models */
  load(models) {
    this.#models = models;
    this.ends = models[0].verdicts.filter(inGold).map(({ end }) => end);
  }

  /** @param {Model} model */
  describe(model) {
    return verdictsIn(model, this.cursor.span.end).map(({ kind, probability }) => {
      const values = { percent: Math.round(probability * 100) };
      if (kind === "right") return t("Ends the sentence here, as gold does ({percent}% likely).", values);
      return kind === "extra"
        ? t("Ends a sentence here, but gold does not ({percent}% likely).", values)
        : t("Misses gold's end of a sentence here ({percent}% likely).", values);
    });
  }

  /** @param {Model} model */
  correction(model) {
    const { end } = this.cursor.span;
    return [{ start: end, end, labels: verdictsIn(model, end).some(inGold) ? [] : [0] }];
  }

  /** @param {number} start @param {number} end */
  #draw(start, end) {
    return this.#models.flatMap((model, at) =>
      verdictsIn(model, start, end).flatMap((one) => {
        const className = `verdict ${LETTERS[at].toLowerCase()}-${one.kind}${inGold(one) ? " gold-end" : ""}`;
        const sign = this.sign(one.end, className);
        return isError(one) ? [sign, this.onLastWord(one.end, `wrong-${one.kind}`)] : [sign];
      }),
    );
  }
}
