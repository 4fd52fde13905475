/** The panel below the text, and the lists beside it. */
import { $, h } from "../dom.js";
import { dateAndTime, t, tn } from "../i18n.js";
import { sameLabels, touching } from "./case.js";

/** How a mark got into gold, with the names of who decided where there are any. */
const HOW = {
  unanimous: () => t("all annotators agree"),
  single: () => t("from a single annotator"),
  majority: (names) => (names ? t("majority accepted by {names}", { names }) : t("majority accepted")),
  expert: (names) => (names ? t("decided by {names}", { names }) : t("decided")),
  imported: () => t("imported"),
};

function size(dispute, selected) {
  const whole = dispute.places.length;
  if (dispute.start === dispute.places[0].end) return whole > 1 && t("a near miss");
  if (selected < whole) return t("{selected} of its {count} sentences", { selected, count: whole });
  return tn("{count} sentence", "{count} sentences", whole);
}

function title(theCase, { dispute, places }) {
  if (!dispute) return theCase.annotators.length > 1 ? t("No dispute here") : t("Gold at this place");
  const position = { number: dispute.index + 1, total: theCase.disputes.length };
  const name = theCase.isFeedback
    ? t("Difference {number} of {total}", position)
    : t("Dispute {number} of {total}", position);
  const whole = [name, size(dispute, places.length)].filter(Boolean).join(", ");
  return dispute.open || theCase.isFeedback ? whole : t("{dispute}: settled", { dispute: whole });
}

function remarks(theCase, mode) {
  const remark = (...content) => h("p", { className: "remark" }, ...content);
  const by = (name) => h("strong", {}, `${name}: `);
  const decisions = new Set(mode.places.map((place) => place.decision).filter(Boolean));
  const settled = mode.places.filter((place) => place.value && HOW[place.provenance]);
  const how = new Set(settled.map((place) => HOW[place.provenance](place.decision?.by)));
  return [
    how.size > 0 && h("p", { className: "muted" }, t("Gold: {how}.", { how: [...how].join(", ") })),
    ...[...decisions]
      .filter(({ reason }) => reason)
      .map(({ by: name, reason }) => remark(by(t("Reason of {name}", { name })), reason)),
    ...touching(theCase.notes, mode.surroundings).map((note) =>
      remark(
        by(t("Note of {name}", { name: theCase.nameOf(note.by) })),
        note.wrong_split && `${t("This sentence is split wrongly.")} `,
        note.text,
      ),
    ),
    ...touching(theCase.comments, { start: mode.places[0].start, end: mode.places.at(-1).end }).map((comment) =>
      remark(by(`${comment.by}, ${dateAndTime(comment.at)}`), comment.text),
    ),
  ].filter(Boolean);
}

/** Show the place in hand. Returns what a screen reader should hear of it. */
export function showPlace(theCase, mode, choose) {
  const { places } = mode;
  $("#dispute h2").textContent = title(theCase, mode);
  const rows = mode.options().map(({ values, who }, index) => {
    const chosen = places.every((place, at) => place.value && sameLabels(place.value, values[at]));
    const content = [
      theCase.can_decide && index < 9 && h("kbd", {}, String(index + 1)),
      h("span", { className: "excerpt" }, ...mode.show(values)),
      h("span", { className: "muted" }, who.join(", ") || (theCase.annotators.length ? t("nobody") : "")),
      chosen && !theCase.isFeedback && h("strong", {}, "✓ ", t("gold")),
    ];
    const className = chosen ? "version chosen" : "version";
    return theCase.can_decide
      ? h("button", { className, onclick: () => choose(index) }, ...content)
      : h("div", { className }, ...content);
  });
  const said = remarks(theCase, mode);
  $("#versions").replaceChildren(...rows);
  $("#remarks").replaceChildren(...said);
  $("#disputes [aria-current]")?.removeAttribute("aria-current");
  $("#disputes ol").children[mode.dispute?.index]?.firstChild.setAttribute("aria-current", "true");
  const spoken = [$("#dispute h2"), ...(mode.dispute ? rows : []), ...said];
  return spoken.map((element) => element.textContent.replaceAll("‖", t("(sentence ends)"))).join(". ");
}

export function showLists(theCase, mode, workspace) {
  const disputes = theCase.disputes.map((dispute) => {
    const discussed = touching(theCase.comments, dispute).length > 0;
    const state = !dispute.open
      ? ["good", t("settled")]
      : discussed
        ? ["bad", t("in discussion")]
        : ["attention", t("open")];
    const tag = !theCase.isFeedback && h("span", { className: `tag ${state[0]}` }, state[1]);
    const onclick = () => {
      mode.select(dispute);
      workspace.focus();
    };
    return h("li", {}, h("button", { onclick }, tag, ` ${mode.summary(dispute)}`));
  });
  const list = $("#disputes ol");
  list.replaceChildren();
  for (const item of disputes) list.append(item);
  if (!disputes.length) list.append(h("li", { className: "muted" }, h("span", {}, t("None."))));
  if (!$("#notes")) return;
  $("#notes").hidden = !theCase.notes.length;
  $("#notes summary").textContent = t("Annotators' notes ({count})", { count: theCase.notes.length });
  $("#notes ul").replaceChildren(
    ...theCase.notes.map((note) => workspace.listItem(note.start, "", note.text || t("Wrong split"))),
  );
}
