/**
 * The panel below the text, and the lists beside it.
 *
 * @import { Comparing } from "../kinds/protocol.js"
 * @import { Case, Version } from "./case.js"
 */
import { $, h, has, present } from "../dom.js";
import { dateAndTime, t } from "../i18n.js";
import { goldAt, same, touching } from "./case.js";

/**
 * How a mark got into gold, with the names of who decided where there are any.
 * @type {Record<string, (names?: string) => string>}
 */
const HOW = {
  unanimous: () => t("all annotators agree"),
  single: () => t("from a single annotator"),
  majority: (names) => (names ? t("majority accepted by {names}", { names }) : t("majority accepted")),
  expert: (names) => (names ? t("decided by {names}", { names }) : t("decided")),
  imported: () => t("imported"),
};

/**
 * The kind's versions, and gold's own if it is none of them.
 * @param {Case} theCase
 * @param {Comparing} mode
 * @returns {Version[]}
 */
export function versionsOf(theCase, mode) {
  const [options, gold] = [mode.options(), goldAt(mode.places)];
  const missing = gold && mode.dispute && !theCase.isFeedback && !options.some(({ values }) => same(values, gold));
  return missing ? [...options, { values: gold, who: [] }] : options;
}

/** @param {Case} theCase @param {Comparing} mode */
function title(theCase, mode) {
  const { dispute } = mode;
  if (!dispute) return theCase.annotators.length > 1 ? t("No dispute here") : t("Gold at this place");
  const position = { number: dispute.index + 1, total: theCase.disputes.length };
  const name = theCase.isFeedback
    ? t("Difference {number} of {total}", position)
    : t("Dispute {number} of {total}", position);
  const whole = [name, mode.size(dispute)].filter(Boolean).join(", ");
  return dispute.open || theCase.isFeedback ? whole : t("{dispute}: settled", { dispute: whole });
}

/** Rounded down, as no proposal is certain. @param {number} chance */
const proposed = (chance) => t("proposed, {percent}% sure", { percent: Math.min(99, Math.floor(100 * chance)) });

/** @param {string} by @param {(string | false)[]} content */
const remark = (by, ...content) => h("p", { className: "remark" }, h("strong", {}, `${by}: `), ...content);

/** @param {Case} theCase @param {Comparing} mode */
function remarks(theCase, mode) {
  const { places } = mode;
  const decisions = new Set(places.flatMap((place) => place.decision ?? []));
  const settled = places.filter((place) => place.value && HOW[place.provenance]);
  const how = [...new Set(settled.map((place) => HOW[place.provenance](place.decision?.by)))].join(", ");
  const stands = mode.dispute?.open && !theCase.isFeedback && goldAt(places);
  const gold = [how && t("Gold: {how}.", { how }), stands && t("Gold stands until you settle it.")].filter(Boolean);
  return present([
    gold.length > 0 && h("p", { className: "muted" }, gold.join(" ")),
    ...[...decisions].map(({ by: name, reason }) => reason && remark(t("Reason of {name}", { name }), reason)),
    ...touching(theCase.notes, mode.surroundings).map(({ by, round, wrong_split, text }) => {
      const author = t("Note of {name}", { name: theCase.nameOf(by) });
      return remark(
        round ? `${author} (${round})` : author,
        wrong_split && `${t("This sentence is split wrongly.")} `,
        text,
      );
    }),
    ...theCase.commentsOn(places).map(({ by, at, text }) => remark(`${by}, ${dateAndTime(at)}`, text)),
  ]);
}

/**
 * Show the place in hand. Returns what a screen reader should hear of it.
 * @param {Case} theCase
 * @param {Comparing} mode
 * @param {(index: number) => void} choose
 */
export function showPlace(theCase, mode, choose) {
  const { dispute } = mode;
  const [gold, canDecide] = [goldAt(mode.places), theCase.state.can_decide];
  const [proposal, sheets] = [dispute?.proposal, theCase.annotators.length];
  $("#dispute h2").textContent = title(theCase, mode);
  const rows = versionsOf(theCase, mode).map(({ values, who }, index) => {
    const chosen = same(values, gold);
    const content = [
      canDecide && index < 9 && h("kbd", {}, String(index + 1)),
      h("span", { className: "excerpt" }, ...mode.show(values)),
      h("span", { className: "muted voters" }, who.join(", ") || (sheets > 0 && !chosen && t("nobody"))),
      sheets > 2 && h("strong", { className: "nowrap" }, t("{votes} of {sheets}", { votes: who.length, sheets })),
      proposal && same(values, proposal.values) && h("span", { className: "tag nowrap" }, proposed(proposal.chance)),
      chosen && !theCase.isFeedback && h("strong", {}, dispute?.open && canDecide ? t("keep gold") : `✓ ${t("gold")}`),
    ];
    const className = chosen ? "version chosen" : "version";
    return canDecide
      ? h("button", { className, onclick: () => choose(index) }, ...content)
      : h("div", { className }, ...content);
  });
  $("#versions").replaceChildren(...rows);
  $("#remarks").replaceChildren(...remarks(theCase, mode));
  document.querySelector("#disputes [aria-current]")?.removeAttribute("aria-current");
  if (dispute)
    document.querySelector(`#disputes [value="${dispute.index + 1}"] button`)?.setAttribute("aria-current", "true");
  const spoken = [$("#dispute h2"), ...(dispute ? rows : []), ...$("#remarks").children];
  return spoken.map(spokenText).join(". ");
}

/**
 * A sign is heard by its label.
 * @param {Node} node
 * @returns {string}
 */
function spokenText(node) {
  if (!(node instanceof Element)) return node.textContent ?? "";
  return node.ariaLabel ? ` (${node.ariaLabel}) ` : [...node.childNodes].map(spokenText).join("");
}

/** @param {Case} theCase @param {Comparing} mode */
export function showLists(theCase, mode) {
  const { workspace } = mode;
  const list = $("#disputes ol");
  list.replaceChildren();
  for (const dispute of theCase.inOrder) {
    const discussed = theCase.commentsOn(dispute.places).length > 0;
    const open = discussed ? ["bad", t("in discussion")] : ["attention", t("open")];
    const [tone, state] = dispute.open ? open : ["good", t("settled")];
    const tag = !theCase.isFeedback && h("span", { className: `tag ${tone}` }, state);
    const onclick = () => {
      workspace.focus();
      mode.select(dispute);
    };
    list.append(h("li", { value: dispute.index + 1 }, h("button", { onclick }, tag, ` ${mode.summary(dispute)}`)));
  }
  if (!theCase.disputes.length) list.append(h("li", { className: "muted" }, h("span", {}, t("None."))));
  if (!has("#notes")) return;
  $("#notes").hidden = !theCase.notes.length;
  $("#notes summary").textContent = t("Annotators' notes ({count})", { count: theCase.notes.length });
  $("#notes ul").replaceChildren(
    ...theCase.notes.map((note) => workspace.listItem(note.start, "", note.text || t("Wrong split"))),
  );
}
