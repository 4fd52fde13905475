/** Adjudication, and without its controls a student's feedback. */
import { request } from "../api.js";
import { $, h, hint, notice, pageData, stored } from "../dom.js";
import { t, tn } from "../i18n.js";
import { neighbour } from "../text/sorted.js";
import { Workspace } from "../text/workspace.js";
import { BoundaryComparison } from "./boundaries.js";
import { Case, touching } from "./case.js";
import { showLists, showPlace } from "./dock.js";
import { LabelComparison, marginFor } from "./labels.js";

const data = pageData();
const theCase = new Case(data.case);
const labelled = data.kind !== "sentences";
const inScope = ({ votes }) => !votes.length || votes.some(Boolean);
const sentences = labelled ? theCase.places.map((place) => [place.start, place.end, inScope(place)]) : null;
const workspace = new Workspace(data, sentences, marginFor(theCase));
const { cursor, keys, view, strip } = workspace;
const mode = new (labelled ? LabelComparison : BoundaryComparison)(workspace, theCase, decide, data);
let busy = false;
let spoken = "";

function showState() {
  view.refresh();
  strip.draw();
  showLists(theCase, mode, workspace);
  spoken = showPlace(theCase, mode, choose);
  if (theCase.isFeedback) return;
  const open = tn("{count} dispute open", "{count} disputes open", theCase.open.length);
  const [state, words] = theCase.final
    ? ["saved", t("Gold is final")]
    : ["open", theCase.ready ? open : t("Not ready")];
  Object.assign($("#status"), { textContent: words }).dataset.state = state;
  for (const control of document.querySelectorAll("[data-deciding]")) control.hidden = !theCase.can_decide;
  $("#undo").disabled = theCase.undoes === null;
  $("#majority").disabled = !theCase.open.length;
  $("#go-on").classList.toggle("primary", theCase.final);
  const waiting = theCase.annotators.length
    ? t("Some sheets are unfinished. Adjudication begins when they are done, or when the manager says so.")
    : t("This document has no gold and no finished sheet in this layer yet. A manager can open a round on it.");
  notice("waiting", "warning", ...(theCase.ready || $("#adopt") ? [] : [waiting]));
}

function load(state) {
  const sameShape =
    state.annotators.length === theCase.annotators.length && state.places.length === theCase.places.length;
  if (labelled && !sameShape) return location.reload(); // the text is set by sentences and lanes
  theCase.load(state);
  mode.update();
  showState();
}

/** Send one act of the expert. One at a time: a second key press must not decide a place not yet seen. */
async function act(route, body = {}) {
  if (busy || !theCase.can_decide) return false;
  busy = true;
  Object.assign($("#status"), { textContent: t("Saving…") }).dataset.state = "saving";
  try {
    load(await request(`${data.api}${route}/`, { revision: theCase.revision, ...body }));
    notice("failed");
    return true;
  } catch (error) {
    const signIn =
      error.code === "not_authenticated" && h("a", { href: "/login/", target: "_blank" }, " ", t("Sign in again."));
    notice("failed", "error", t("Not saved. {reason}", { reason: error.message }), signIn);
    await request(data.api).then(load, showState);
    return false;
  } finally {
    busy = false;
  }
}

async function decide(places, thenGoOn) {
  const here = mode.dispute;
  if (!(await act("decisions", { places, reason: $("#reason").value }))) return;
  $("#reason").value = "";
  const stillOpen = here && theCase.open.some((dispute) => dispute.start === here.start);
  if (thenGoOn && here?.open && theCase.open.length)
    mode.select(stillOpen ? openAfter(here.start - 1) : openAfter(here.start));
}

function choose(index) {
  const option = mode.options()[index];
  if (option) decide(mode.request(option.values), true);
}

const openAfter = (offset) => neighbour(theCase.open, offset, 1, (dispute) => dispute.start);

/** To the next open dispute; when none is open, to the next settled one. */
function step(direction) {
  const list = theCase.open.length ? theCase.open : theCase.disputes;
  const dispute = neighbour(list, mode.dispute?.start ?? cursor.offset, direction, (one) => one.start);
  if (dispute) mode.select(dispute);
  else hint(t("The sheets do not differ anywhere."));
}

function addDecidingKeys() {
  const digits = [..."123456789"];
  keys.add(digits.slice(0, 3), t("Take the version with this number"), (key) => choose(key - 1));
  keys.add(digits.slice(3), "", (key) => choose(key - 1));
  keys.add(["r"], t("Give a reason for the next decision"), () => $("#reason").focus());
  $("#reason").addEventListener(
    "keydown",
    ({ key }) => (key === "Enter" || key === "Escape") && setTimeout(() => workspace.focus()),
  );
  keys.add(["c"], t("Discuss this place with the other experts"), () => $("#comment-dialog").showModal(), {
    button: "#discuss",
  });
  $("#comment-dialog form").addEventListener("submit", async ({ target: form, submitter }) => {
    const { places } = mode.dispute ?? mode;
    const comment = { start: places[0].start, end: places.at(-1).end, text: form.elements.text.value };
    if (submitter.value && (await act("comments", comment))) form.reset();
  });
  const undo = async () => {
    const offset = theCase.undoes;
    if (offset === null || !(await act("undo"))) return;
    const dispute = touching(theCase.disputes, { start: offset, end: offset })[0];
    if (dispute) mode.select(dispute);
    else cursor.moveTo(offset - !labelled);
  };
  keys.add(["z", "Ctrl+z"], t("Undo your last decision"), undo, { button: "#undo" });
  const majority = async () => {
    const question = t(
      "Settle each open dispute as most annotators marked it? Ties and disputes under discussion stay open.",
    );
    if (theCase.open.length && confirm(question) && (await act("majority")) && theCase.open.length) step(1);
  };
  keys.add(["m"], t("Accept the majority for all the rest"), majority, { button: "#majority" });
  keys.add(["Ctrl+Enter"], t("Go on to the next document"), () => $("#go-on").click());
  $("#adopt")?.addEventListener("submit", ({ target }) => (target.elements.at.value = cursor.offset));
  $("#hide-names").checked = theCase.hidesNames;
  $("#hide-names").addEventListener("change", (event) => {
    stored.set("hide-names", event.target.checked);
    mode.update();
    showState();
  });
}

let shownDispute;
cursor.onMove = () => {
  spoken = showPlace(theCase, mode, choose);
  for (const dispute of [shownDispute, mode.dispute]) if (dispute) view.refresh(dispute.start - 1, dispute.end);
  shownDispute = mode.dispute;
};
cursor.describe = () => spoken;
view.decorators.push((start, end) =>
  touching(theCase.notes, { start, end }).map((note) => ({ ...note, className: "noted" })),
);
strip.layers.push(() => {
  const spans = (disputes) => disputes.map(({ start, end }) => [start, end]);
  return [
    { colour: "--good", side: "right", places: spans(theCase.disputes) },
    { colour: "--warn", side: "right", places: spans(theCase.isFeedback ? theCase.disputes : theCase.open) },
  ];
});
keys.add(["n"], t("Next dispute"), () => step(1), { button: "#next-dispute" });
keys.add(["p"], t("Previous dispute"), () => step(-1), { button: "#previous-dispute" });
if (!theCase.isFeedback) addDecidingKeys();

const first = location.hash ? null : (theCase.open[0] ?? theCase.disputes[0]);
showState();
workspace.start(0, { resume: false });
if (first) mode.select(first);
