/**
 * Adjudication, and without its controls a student's feedback.
 *
 * @import { PageData } from "../kinds/protocol.js"
 * @import { CaseState, Dispute, Value } from "./case.js"
 */
import { refusal, request } from "../api.js";
import { $, address, all, askBeforeDropping, h, has, hint, notice, pageData, stored } from "../dom.js";
import { t, tn } from "../i18n.js";
import { isRepeatedKey } from "../once.js";
import { neighbour } from "../text/sorted.js";
import { loadKind } from "../text/workspace.js";
import { Case, goldAt, same, stretchOf, touching } from "./case.js";
import { showLists, showPlace, versionsOf } from "./dock.js";
import { Reason } from "./reason.js";

const GLANCE_MS = 300; // nobody reads a dispute in less, so the same key that soon is a slip
const NEWS_MS = 5000;
const READING_MS = 2000; // an act that soon after a colleague's was meant for what stood there before

const Comparison = await loadKind("comparison");
/** @type {PageData & {case: CaseState, api: string}} */
const data = pageData();
const theCase = new Case(data.case);
const mode = new Comparison(data, theCase, { take, decide });
const { workspace } = mode;
const { cursor, keys, view, strip } = workspace;
const reason = theCase.isFeedback ? null : new Reason();
let busy = false;
let newsAt = -Infinity;
let spoken = "";

/** What a comment or a reason is about. */
function subject() {
  const { places } = mode.dispute ?? mode;
  return { ...stretchOf(places), detail: places[0].detail };
}

function showPlaceInHand() {
  spoken = showPlace(theCase, mode, choose);
  reason?.follow(JSON.stringify(subject()));
}

/** @param {string} state @param {string} words */
function showStatus(state, words) {
  $("#status").textContent = words;
  $("#status").dataset.state = state;
}

function showState() {
  view.refresh();
  strip.draw();
  showLists(theCase, mode);
  showPlaceInHand();
  if (theCase.isFeedback) return;
  const { final, ready, can_decide, undoes, awaits_confirmation, scope_changed } = theCase.state;
  const open = tn("{count} dispute open", "{count} disputes open", theCase.open.length);
  if (theCase.open.length && ready) showStatus("open", open);
  else if (awaits_confirmation) showStatus("open", t("To be confirmed"));
  else if (final) showStatus("saved", t("Gold is final"));
  else showStatus("open", ready ? open : t("Not ready"));
  for (const control of all("[data-deciding]")) control.hidden = !can_decide;
  $("#undo", HTMLButtonElement).disabled = typeof undoes !== "number";
  // The majority never replaces gold, so where all open places have gold, keeping it takes its place.
  const stands = theCase.open.length > 0 && theCase.open.every(({ places }) => goldAt(places));
  $("#keep-gold").hidden = !can_decide || !stands;
  $("#majority").hidden = !can_decide || stands;
  $("#majority", HTMLButtonElement).disabled = !theCase.open.length;
  const sure = theCase.open.filter(({ proposal, places }) => proposal?.is_sure && !goldAt(places)).length;
  $("#weighing").hidden = !theCase.open.some(({ proposal }) => proposal);
  $("#weighted").textContent = tn("Accept {count} sure proposal", "Accept {count} sure proposals", sure);
  $("#weighted", HTMLButtonElement).disabled = !sure;
  $("#go-on").classList.toggle("primary", Boolean(final && !theCase.open.length && !awaits_confirmation));
  $("#lone-sheet").hidden = !awaits_confirmation;
  $("#scope-changed").hidden = !scope_changed;
  const waiting = theCase.annotators.length
    ? t("Some sheets are unfinished. Adjudication begins when they are done, or when the manager says so.")
    : t("This document has no gold and no finished sheet in this layer yet. A manager can open a round on it.");
  notice("waiting", "warning", !ready && !has("#adopt") && waiting);
}

/** @param {CaseState} state */
function load(state) {
  if (state.text_version !== data.text_version || !mode.fits(state)) return location.reload();
  theCase.load(state);
  mode.update();
  showState();
}

/** One act at a time, and none by a bouncing key: it would fall on a place not yet seen. */
function mayAct() {
  if (!theCase.state.can_decide) return false;
  if (performance.now() - newsAt < READING_MS) {
    hint(t("Something has just changed here. Look again, then decide."));
    return false;
  }
  const early = busy || isRepeatedKey(GLANCE_MS);
  if (early) hint(t("That came too soon after the last decision, and was ignored."));
  return !early;
}

/** Colleagues' comments and decisions come in by themselves. A failure shows at the next act. */
async function fetchNews() {
  const isNews = (/** @type {CaseState} */ { revision = 0 }) => revision > (theCase.state.revision ?? 0);
  const isWriting = () => has("dialog[open], .dock :is(input, select, textarea):focus");
  try {
    if (document.hidden || busy || !isNews(await request(`${data.api}revision/`))) return;
    const state = await request(data.api);
    if (busy || isWriting() || !isNews(state)) return;
    const commented = (state.comments?.length ?? 0) > (theCase.state.comments?.length ?? 0);
    newsAt = performance.now();
    load(state);
    hint(commented ? t("A colleague has commented on this document.") : t("Gold or a sheet has changed meanwhile."));
  } catch (caught) {
    refusal(caught);
  } finally {
    setTimeout(fetchNews, NEWS_MS);
  }
}

/** Send one act of the expert. @param {string} route */
async function act(route, body = {}) {
  busy = true;
  showStatus("saving", t("Saving…"));
  try {
    load(
      await request(`${data.api}${route}/`, {
        revision: theCase.state.revision,
        text_version: data.text_version,
        ...body,
      }),
    );
    notice("failed");
    return true;
  } catch (caught) {
    const { code, message } = refusal(caught);
    const signIn =
      code === "not_authenticated" && h("a", { href: address("login/"), target: "_blank" }, " ", t("Sign in again."));
    notice("failed", "error", t("Not saved. {reason}", { reason: message }), signIn);
    await request(data.api).then(load, showState);
    return false;
  } finally {
    busy = false;
  }
}

/** The same with the typed reason. @param {string} route */
async function actWithReason(route, body = {}) {
  const [place, text] = [JSON.stringify(subject()), reason?.take() ?? ""];
  if (await act(route, { ...body, reason: text })) return true;
  reason?.refused(place, text);
  showPlaceInHand();
  return false;
}

/** @param {object[]} places @param {boolean} thenGoOn */
async function decide(places, thenGoOn) {
  const here = mode.dispute;
  if (!mayAct() || !(await actWithReason("decisions", { places }))) return;
  if (!thenGoOn || !here?.open || !theCase.open.length) return;
  if (theCase.leastSureFirst) return mode.select(theCase.inOrder[0]);
  // Disputes can start at the same offset. This one comes again if a part of it is still open.
  const next = theCase.open.find(
    ({ start, index }) => start > here.start || (start === here.start && index >= here.index),
  );
  mode.select(next ?? theCase.open[0]);
}

/** @param {Value[]} values */
function take(values) {
  const isGold = same(values, goldAt(mode.places)) && !mode.places.some((place) => place.open);
  // Deciding it again would only replace the reason by none.
  if (isGold && !reason?.text) hint(t("That is gold already."));
  else decide(mode.request(values), true);
}

/** @param {number} index */
function choose(index) {
  const version = versionsOf(theCase, mode)[index];
  if (version) take(version.values);
}

/** To the next open dispute; when none is open, to the next settled one. @param {1 | -1} direction */
function step(direction) {
  const [list, here] = [theCase.open.length ? theCase.open : theCase.disputes, mode.dispute];
  if (!list.length) hint(t("The sheets do not differ anywhere."));
  else if (theCase.leastSureFirst) {
    const open = theCase.inOrder.filter((dispute) => dispute.open);
    const at = here ? open.indexOf(here) : -1;
    mode.select(open[at < 0 ? 0 : (at + direction + open.length) % open.length]);
  } else if (here) mode.select(neighbour(list, here.index, direction, ({ index }) => index));
  else mode.select(neighbour(list, cursor.offset, direction, ({ start }) => start));
}

async function undo() {
  const offset = theCase.state.undoes;
  if (typeof offset !== "number" || !mayAct() || !(await act("undo"))) return;
  const place = { start: offset, end: offset };
  const dispute = touching([...theCase.open, ...theCase.disputes], place).at(0);
  if (dispute) mode.select(dispute);
  else mode.goTo(mode.positionOf(place));
}

async function acceptMajority() {
  const question = t(
    "Settle each open dispute as most annotators marked it? Ties and disputes under discussion stay open.",
  );
  if (!theCase.open.length || !mayAct() || !confirm(question)) return;
  if ((await actWithReason("majority")) && theCase.open.length) step(1);
}

function setUpProposals() {
  const order = $("#least-sure-first", HTMLInputElement);
  order.checked = stored.get("least-sure-first", true);
  order.addEventListener("change", () => {
    stored.set("least-sure-first", order.checked);
    showState();
  });
  $("#weighted").addEventListener("click", async () => {
    const question = t(
      "Settle each dispute with three or more votes whose proposal is at least 90% sure? The others stay open.",
    );
    if (!mayAct() || !confirm(question)) return;
    if ((await actWithReason("majority", { weighted: true })) && theCase.open.length) step(1);
  });
}

function setUpComments() {
  const [dialog, text] = [$("#comment-dialog", HTMLDialogElement), $("#comment-dialog textarea", HTMLTextAreaElement)];
  /** @param {string} draft */
  const open = (draft) => {
    text.value = draft;
    dialog.showModal();
  };
  keys.add(["c"], t("Discuss this place with the other experts"), () => open(""), { button: "#discuss" });
  askBeforeDropping(dialog, () => text.value.trim() !== "");
  dialog.addEventListener("submit", async (event) => {
    if (!event.submitter?.getAttribute("value")) return;
    if (!mayAct()) return event.preventDefault();
    if (!(await act("comments", { ...subject(), text: text.value }))) open(text.value);
  });
}

function setUpDeciding() {
  setTimeout(fetchNews, NEWS_MS);
  const digits = [..."123456789"];
  keys.add(digits.slice(0, 3), t("Take the version with this number"), (key) => choose(Number(key) - 1));
  keys.add(digits.slice(3), "", (key) => choose(Number(key) - 1));
  keys.add(["r"], t("Give a reason for the next decision"), () => $("#reason").focus());
  $("#reason").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    workspace.focus();
  });
  setUpComments();
  setUpProposals();
  keys.add(["z", "Ctrl+z"], t("Undo your last decision"), undo, { button: "#undo" });
  keys.add(["m"], t("Accept the majority for all the rest"), acceptMajority, { button: "#majority" });
  keys.add(["Ctrl+Enter"], t("Go on to the next document"), () => $("#go-on").click());
  $("#confirm").addEventListener("click", () => mayAct() && actWithReason("confirm"));
  $("#keep-gold").addEventListener("click", () => {
    const question = tn(
      "Keep gold in the {count} open dispute?",
      "Keep gold in all {count} open disputes?",
      theCase.open.length,
    );
    if (mayAct() && confirm(question)) actWithReason("confirm");
  });
  if (has("#adopt")) {
    $("#adopt").addEventListener(
      "submit",
      () => ($("#adopt [name=at]", HTMLInputElement).value = String(cursor.offset)),
    );
  }
  const hideNames = $("#hide-names", HTMLInputElement);
  hideNames.checked = theCase.hidesNames;
  hideNames.addEventListener("change", () => {
    stored.set("hide-names", hideNames.checked);
    mode.update();
    showState();
  });
}

/** @type {Dispute | undefined} */
let shownDispute;
cursor.onMove = () => {
  showPlaceInHand();
  for (const dispute of [shownDispute, mode.dispute]) if (dispute) view.refresh(dispute.start - 1, dispute.end);
  shownDispute = mode.dispute;
};
cursor.describe = () => spoken;
view.decorators.push((start, end) =>
  touching(theCase.notes, { start, end }).map((note) => ({ ...note, className: "noted" })),
);
strip.layers.push(() => {
  const spans = (/** @type {Dispute[]} */ disputes) => disputes.map(({ start, end }) => [start, end]);
  return [
    { colour: "--good", side: "right", places: spans(theCase.disputes) },
    { colour: "--warn", side: "right", places: spans(theCase.isFeedback ? theCase.disputes : theCase.open) },
  ];
});
keys.add(["n"], t("Next dispute"), () => step(1), { button: "#next-dispute" });
keys.add(["p"], t("Previous dispute"), () => step(-1), { button: "#previous-dispute" });
if (!theCase.isFeedback) setUpDeciding();

const first = location.hash ? null : (theCase.inOrder.find(({ open }) => open) ?? theCase.disputes[0]);
showState();
workspace.start(0, { resume: false });
if (first) mode.select(first);
