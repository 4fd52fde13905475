/**
 * What the evaluation page and the editor's panel share: the table of figures, and finding errors.
 *
 * @import { Model, Page, Verdict } from "../kinds/protocol.js"
 */
import { $, h } from "../dom.js";
import { number, t } from "../i18n.js";
import { between } from "../text/sorted.js";

/** The names of the models that are compared. */
export const LETTERS = ["A", "B"];

/**
 * The server formats the figures, so that they are rounded as everywhere else.
 * @param {Model[]} models
 * @param {string[]} prefixes
 */
export function showFigures(models, prefixes = []) {
  const bodies = models.map(({ title, seen, rows }, at) => {
    const { right, extra, missed } = rows[0];
    const counts = t("{right} right, {extra} extra, {missed} missed", {
      right: number(right),
      extra: number(extra),
      missed: number(missed),
    });
    const heading = h(
      "th",
      { colSpan: 4, scope: "rowgroup" },
      h("strong", {}, (prefixes[at] ?? "") + title),
      h("span", { className: "help" }, counts),
      seen && h("span", { className: "tag attention" }, t("Trained on this document, so the figures flatter it")),
    );
    const lines = rows.map((row) =>
      h("tr", {}, h("th", { scope: "row" }, row.title), ...row.shown.map((figure) => h("td", {}, figure))),
    );
    return h("tbody", {}, h("tr", {}, heading), ...lines);
  });
  $("#figures").replaceChildren($("#figures thead"), ...bodies);
}

/**
 * The positions of these verdicts, ascending and each once.
 * @param {Page} page
 * @param {Verdict[]} verdicts
 */
export const positionsOf = (page, verdicts) =>
  [...new Set(verdicts.map((one) => page.positionOf(one)))].sort((a, b) => a - b);

/**
 * Those that start between two offsets, or at one.
 * @param {Model} model
 * @param {number} low
 */
export const verdictsIn = (model, low, high = low) => between(model.verdicts, low, high, (one) => one.start);

/** @param {Verdict} verdict */
export const isError = ({ kind }) => kind !== "right";
/** @param {Verdict} verdict */
export const inGold = ({ kind }) => kind !== "extra";
/** @param {Verdict} verdict */
export const inModel = ({ kind }) => kind !== "missed";
