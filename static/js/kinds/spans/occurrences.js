/**
 * "Mark every other occurrence": the same words elsewhere in the text, to be ticked one by one.
 *
 * @import { Span, Text } from "../../text/words.js"
 * @import { Labelled } from "./marks.js"
 * @import { SpanPage } from "./page.js"
 */
import { $, all, h, hint } from "../../dom.js";
import { t, tn } from "../../i18n.js";
import { isLetter } from "./extents.js";

const [AT_ONCE, LONGEST, CONTEXT] = [200, 500, 45];

/** As whole words, in the same letter case, with any white space. @param {Text} text @param {Span} span */
function occurrencesOf(text, span) {
  const words = text.slice(span.start, span.end).trim().split(/\s+/);
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("\\s+"), "gu");
  const cutsWord = (/** @type {number} */ at) => isLetter(text, at - 1) && isLetter(text, at);
  return [...text.source.matchAll(pattern)]
    .map(({ 0: found, index }) => ({ start: text.offset(index), end: text.offset(index + found.length) }))
    .filter(({ start, end }) => start < end && !cutsWord(start) && !cutsWord(end));
}

/**
 * @param {SpanPage} page
 * @param {Labelled} span
 * @param {(span: Span) => boolean} allowed
 * @param {(spans: Labelled[]) => void} mark
 */
export function offerOccurrences(page, span, allowed, mark) {
  const { text, marks } = page;
  const found = (span.end - span.start > LONGEST ? [] : occurrencesOf(text, span))
    .map((one) => ({ ...one, label: span.label }))
    .filter((one) => allowed(one) && !marks.equal(one));
  if (!found.length) return hint(t("These words occur nowhere else without this label."));
  const [dialog, offered] = [$("#occurrences", HTMLDialogElement), found.slice(0, AT_ONCE)];
  const rows = offered.map((one) => {
    const [other] = marks.on(one);
    const before = text.quote(Math.max(0, one.start - CONTEXT), one.start).replace(/^\S* /, "… ");
    const after = text.quote(one.end, Math.min(text.length, one.end + CONTEXT)).replace(/ \S*$/, " …");
    return h(
      "label",
      { className: "check" },
      h("input", { type: "checkbox", checked: !other }),
      h("span", { className: "excerpt grow" }, before, h("mark", {}, page.quote(one)), after),
      other && h("span", { className: "tag" }, t("in “{label}”", { label: page.labelOf(other).title })),
    );
  });
  const ticked = () => offered.filter((_, at) => rows[at].querySelector(":checked"));
  const count = () => {
    const values = { label: page.labelOf(span).title };
    const words = tn("Mark {count} as “{label}”", "Mark these {count} as “{label}”", ticked().length, values);
    $("#occurrences .primary").textContent = words;
  };
  const rest = found.length - offered.length;
  $("#occurrences .rest").textContent = rest
    ? tn("{count} more is offered next time.", "{count} more are offered next time.", rest)
    : "";
  $("#occurrences .list").replaceChildren(...rows);
  $("#occurrences [name=none]").onclick = () => {
    for (const input of all("#occurrences :checked")) input.click();
  };
  dialog.onchange = count;
  dialog.onsubmit = ({ submitter }) => {
    if (submitter?.getAttribute("value") && ticked().length) mark(ticked());
  };
  count();
  dialog.showModal();
}
