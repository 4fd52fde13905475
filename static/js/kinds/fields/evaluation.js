/**
 * Models' answers against gold's.
 *
 * @import { Evaluating, Model, Verdict } from "../protocol.js"
 * @import { Field } from "./fields.js"
 */
import { h, hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { inGold, inModel, isError, LETTERS } from "../../learning/figures.js";
import { inWords } from "./fields.js";
import { FormPage } from "./page.js";

/** @param {Model} model @param {Field} field */
const verdictsOn = (model, field) => model.verdicts.filter(({ label }) => label === field.id);

/** @param {Field} field @param {Verdict | undefined} verdict */
const said = (field, verdict) => inWords(field, verdict && (verdict.detail ?? []));

/** @implements {Evaluating} */
export default class FormEvaluation extends FormPage {
  /** @type {Model[]} */
  #models = [];

  /** @param {Model[]} models */
  load(models) {
    this.#models = models;
    this.#draw();
  }

  /** @param {number} position */
  goTo(position) {
    super.goTo(position);
    this.#draw();
  }

  /** @param {Field} field */
  supporting(field) {
    return this.#models.flatMap((model) => verdictsOn(model, field));
  }

  #draw() {
    this.list((field) => [
      t("Gold: {answer}", { answer: said(field, this.supporting(field).find(inGold)) }),
      ...this.#models.map((model, at) => {
        const verdicts = verdictsOn(model, field);
        const [tone, sign] = verdicts.some(isError) ? ["bad", "×"] : ["good", "✓"];
        const words = `${LETTERS[at]} ${sign} ${said(field, verdicts.find(inModel))}`;
        return verdicts.length > 0 && h("span", { className: `tag ${tone}` }, words);
      }),
    ]);
  }

  /** @param {Model} model */
  describe(model) {
    return verdictsOn(model, this.field).map((verdict) => {
      const values = { label: said(this.field, verdict), percent: Math.round(verdict.probability * 100) };
      if (verdict.kind === "right") return t("“{label}” is right ({percent}% likely).", values);
      return verdict.kind === "extra"
        ? t("“{label}” is not in gold ({percent}% likely).", values)
        : t("Misses gold's “{label}” ({percent}% likely).", values);
    });
  }

  /** @param {Model} model */
  correction(model) {
    const [{ id }, answer] = [this.field, verdictsOn(model, this.field).find(inModel)];
    if (!answer) hint(t("This model gives no answer here."));
    return answer
      ? [{ start: answer.start, end: answer.end, labels: [id], detail: [id, ...(answer.detail ?? [])] }]
      : [];
  }
}
