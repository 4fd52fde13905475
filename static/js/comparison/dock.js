/** The panel below the text, and the lists beside it. */
import { $, counted, h } from "../dom.js";
import { sameLabels, touching } from "./case.js";

const HOW = {
  unanimous: "all annotators agree",
  single: "from a single annotator",
  majority: "majority accepted",
  expert: "decided",
  imported: "imported",
};

function title(theCase, { dispute, places }) {
  if (!dispute) return theCase.annotators.length > 1 ? "No dispute here" : "Gold at this place";
  const name = `${theCase.isFeedback ? "Difference" : "Dispute"} ${dispute.index + 1} of ${theCase.disputes.length}`;
  const whole = dispute.places.length;
  const size = dispute.start === dispute.places[0].end ? (whole > 1 ? ", a near miss" : "")
    : `, ${places.length < whole ? `${places.length} of its ` : ""}${counted(whole, "sentence")}`;
  return name + size + (dispute.open || theCase.isFeedback ? "" : ": settled");
}

function remarks(theCase, mode) {
  const remark = (...content) => h("p", { className: "remark" }, ...content);
  const by = (name) => h("strong", {}, `${name}: `);
  const decisions = new Set(mode.places.map((place) => place.decision).filter(Boolean));
  const how = new Set(mode.places.filter((place) => place.value).map((place) => HOW[place.provenance]).filter(Boolean));
  const deciders = [...new Set([...decisions].map((decision) => decision.by))].join(", ");
  return [
    how.size > 0 && h("p", { className: "muted" }, `Gold: ${[...how].join(", ")}${deciders && ` by ${deciders}`}.`),
    ...[...decisions].filter(({ reason }) => reason).map(({ by: name, reason }) => remark(by(`Reason of ${name}`), reason)),
    ...touching(theCase.notes, mode.surroundings).map((note) =>
      remark(by(`Note of ${theCase.nameOf(note.by)}`), note.wrong_split && "This sentence is split wrongly. ", note.text),
    ),
    ...touching(theCase.comments, { start: mode.places[0].start, end: mode.places.at(-1).end }).map((comment) =>
      remark(by(`${comment.by}, ${new Date(comment.at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })}`), comment.text),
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
      h("span", { className: "muted" }, who.join(", ") || (theCase.annotators.length ? "nobody" : "")),
      chosen && !theCase.isFeedback && h("strong", {}, "✓ gold"),
    ];
    const className = chosen ? "version chosen" : "version";
    return theCase.can_decide ? h("button", { className, onclick: () => choose(index) }, ...content) : h("div", { className }, ...content);
  });
  const said = remarks(theCase, mode);
  $("#versions").replaceChildren(...rows);
  $("#remarks").replaceChildren(...said);
  $("#disputes [aria-current]")?.removeAttribute("aria-current");
  $("#disputes ol").children[mode.dispute?.index]?.firstChild.setAttribute("aria-current", "true");
  const spoken = [$("#dispute h2"), ...(mode.dispute ? rows : []), ...said];
  return spoken.map((element) => element.textContent.replaceAll("‖", "(sentence ends)")).join(". ");
}

export function showLists(theCase, mode, workspace) {
  const disputes = theCase.disputes.map((dispute) => {
    const discussed = touching(theCase.comments, dispute).length > 0;
    const state = !dispute.open ? ["good", "settled"] : discussed ? ["bad", "in discussion"] : ["attention", "open"];
    const tag = !theCase.isFeedback && h("span", { className: `tag ${state[0]}` }, state[1]);
    const onclick = () => (mode.select(dispute), workspace.focus());
    return h("li", {}, h("button", { onclick }, tag, ` ${mode.summary(dispute)}`));
  });
  const list = $("#disputes ol");
  list.replaceChildren();
  for (const item of disputes) list.append(item);
  if (!disputes.length) list.append(h("li", { className: "muted" }, h("span", {}, "None.")));
  if (!$("#notes")) return;
  $("#notes").hidden = !theCase.notes.length;
  $("#notes summary").textContent = `Annotators' notes (${theCase.notes.length})`;
  $("#notes ul").replaceChildren(...theCase.notes.map((note) => workspace.listItem(note.start, "", note.text || "Wrong split")));
}
