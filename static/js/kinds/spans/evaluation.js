/**
 * Models' spans and links against gold's.
 *
 * @import { Evaluating, Model, Verdict } from "../protocol.js"
 */
import { hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { inGold, inModel, isError, LETTERS } from "../../learning/figures.js";
import { overlap } from "./extents.js";
import { endsOf, nameOf } from "./marks.js";
import { SpanPage } from "./page.js";

const SIGNS = { right: "", extra: "×", missed: "○" };

/** @implements {Evaluating} */
export default class SpanEvaluation extends SpanPage {
  /** @param {Model[]} models */
  load(models) {
    /** @type {Map<string, Verdict & {look: string, note: string}>} */
    const marks = new Map();
    for (const [at, { verdicts }] of models.entries()) {
      for (const verdict of verdicts) {
        const mark = marks.get(nameOf(verdict)) ?? { ...verdict, look: "", note: "" };
        marks.set(nameOf(verdict), mark);
        if (!isError(verdict)) continue;
        mark.look = inGold(verdict) ? "unsure" : "suggested unsure";
        mark.note = `${mark.note} ${LETTERS[at]} ${SIGNS[verdict.kind]}`.trim();
      }
    }
    this.marks.load([...marks.values()]);
    this.keepInHand();
  }

  /** @param {Model} model */
  #here(model) {
    return model.verdicts.filter((verdict) => overlap(verdict, this.cursor.span));
  }

  /** @param {Model} model */
  describe(model) {
    return this.#here(model).map((verdict) => {
      const [source, target] = endsOf(verdict);
      const label = this.inWords(verdict.detail?.length ? { source, target, label: verdict.label } : verdict);
      const values = { label, percent: Math.round(verdict.probability * 100) };
      if (verdict.kind === "right") return t("“{label}” is right ({percent}% likely).", values);
      return inModel(verdict)
        ? t("“{label}” is not in gold ({percent}% likely).", values)
        : t("Misses gold's “{label}”.", values);
    });
  }

  /** A model that knows only some labels can add to gold, but take nothing from it. @param {Model} model */
  correction(model) {
    const errors = this.#here(model).filter((one) => isError(one) && (model.sets_all || inModel(one)));
    const spans = errors.filter(({ detail }) => !detail?.length);
    if (!errors.length) hint(t("There is nothing here to take from this model."));
    return (spans.length ? spans : errors).map((verdict) => {
      const { start, end, label, detail = [] } = verdict;
      return { start, end, labels: inModel(verdict) ? [label] : [], detail: [label, ...detail] };
    });
  }
}
