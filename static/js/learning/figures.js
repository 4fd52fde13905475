/** What the evaluation page and the editor's panel share: the table of figures, and finding errors. */
import { $, h } from "../dom.js";
import { number, t } from "../i18n.js";

/** The server formats the figures, so that they are rounded as everywhere else. */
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

/** Where the cursor stands for a verdict: on its sentence, or on the word before its boundary. */
export const placeOf = (text, { start, end }) => (start < end ? start : text.wordBefore(end).start);

/** The places of these verdicts, ascending and each once. */
export const placesOf = (text, verdicts) =>
  [...new Set(verdicts.map((one) => placeOf(text, one)))].sort((a, b) => a - b);

export const isError = ({ kind }) => kind !== "right";
