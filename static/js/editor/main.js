/**
 * The annotator's editor.
 *
 * @import { Change, EditorData } from "../kinds/protocol.js"
 */
import { refusal } from "../api.js";
import { $, all, has, hint, notice, pageData, say } from "../dom.js";
import { number, t } from "../i18n.js";
import { sendLeftovers } from "../queue.js";
import { neighbour } from "../text/sorted.js";
import { loadKind } from "../text/workspace.js";
import { showGuidelines } from "./guidelines.js";
import { Notes } from "./notes.js";
import { Sheet } from "./sheet.js";
import { showStatus } from "./status.js";
import { countTime } from "./time.js";
import { Undo } from "./undo.js";

const Marks = await loadKind("editor");
/** @type {EditorData} */
const data = pageData();
const marks = new Marks(data, (changes) => mayEdit() && edit(changes));
const { workspace } = marks;
const { cursor, keys, view, strip } = workspace;
const undo = new Undo(data.sheet.id, data.text_version);
const notes = new Notes(workspace, edit); // even on a sheet that was closed meanwhile: the queue keeps what was typed
const sheet = new Sheet(data.sheet, marks, notes, redraw);
/** The attempt to finish that is under way. @type {object | null} */
let finishing = null;

/** Draw a stretch again, or without one everything, after the whole state was read. @type {Sheet["redraw"]} */
function redraw({ doubts, suggestions }, stretch) {
  view.refresh(stretch?.start, stretch?.end);
  strip.draw();
  if (stretch) return;
  $("#next-doubt").hidden = !doubts.length;
  $("#next-doubt span").textContent = `(${number(new Set(doubts.map(([start]) => start)).size)})`;
  for (const part of all("[data-with-suggestions]")) part.hidden = !suggestions.length;
}

function mayEdit() {
  if (sheet.closed) hint(sheet.closed);
  return !sheet.closed;
}

/** Returns the changes that take these back. @param {Change[]} changes */
function send(changes) {
  finishing = null; // they are not done after all
  notice("finish");
  const inverse = sheet.change(changes);
  say(marks.describe(true));
  return inverse;
}

/** @param {Change[]} changes */
function edit(changes) {
  undo.push(changes, send(changes));
}

/** @param {"undo" | "redo"} direction */
function step(direction) {
  const changes = mayEdit() ? undo.take(direction) : [];
  if (!changes?.length) return;
  const first = changes.reduce((one, other) => (other.start < one.start ? other : one));
  if (first.kind === notes.kind) cursor.moveTo(first.start);
  else marks.goTo(marks.positionOf(first));
  send(changes);
}

function goOn() {
  sheet.leaving = true;
  location.assign(data.next);
}

/** @param {(stillWanted: () => boolean) => Promise<boolean>} tryTo finish, or resolve to false while changes wait */
async function keepTrying(tryTo) {
  const attempt = {};
  finishing = attempt;
  const stillWanted = () => finishing === attempt;
  const later = (/** @type {unknown} */ error) => (refusal(error).passes ? false : Promise.reject(error));
  let failure = "";
  try {
    while (stillWanted() && !sheet.closed && !(await tryTo(stillWanted).catch(later))) {
      if (stillWanted())
        notice("finish", "warning", t("The sheet will be finished as soon as your changes are saved."));
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  } catch (error) {
    failure = t("Not finished. {reason}", { reason: refusal(error).message });
  }
  if (!stillWanted()) return;
  notice("finish", "error", failure);
  finishing = null;
  sheet.queue.finishing = null;
  if (sheet.state.closed) undo.forget();
  if (!sheet.leaving) sheet.sync();
}

function finish() {
  if (finishing || sheet.leaving) return;
  if (sheet.closed) return goOn();
  const missing = marks.unfinished?.();
  if (missing) return hint(t("Not finished. {reason}", { reason: missing }));
  sheet.promiseToFinish();
  keepTrying(async (stillWanted) => {
    const done = await sheet.finish(stillWanted);
    if (done && !sheet.queue.length) goOn();
    return done;
  });
}

/** @param {1 | -1} direction */
function nextDoubt(direction) {
  const positions = sheet.state.doubts.map(([start, end, label]) => marks.positionOf({ start, end, label }));
  if (!positions.length) return hint(t("No place here is marked as doubtful."));
  workspace.focus();
  marks.goTo(
    neighbour(
      positions.sort((a, b) => a - b),
      marks.position,
      direction,
    ),
  );
  hint(marks.describe());
}

keys.add(["d"], t("Next doubtful place"), () => nextDoubt(1), { button: "#next-doubt" });
keys.add(["Shift+d"], t("Previous doubtful place"), () => nextDoubt(-1));
keys.add(["Shift+g"], t("Open the guidelines at the label in hand"), () => showGuidelines(marks.labelInHand?.()), {
  button: "#show-guidelines",
});
keys.add(["z", "Ctrl+z"], t("Undo"), () => step("undo"), { button: "#undo", repeats: true });
keys.add(["y", "Ctrl+y", "Ctrl+Shift+z"], t("Redo"), () => step("redo"), { button: "#redo", repeats: true });
keys.add(["Ctrl+Enter"], t("Finish and go on to the next document"), finish, { button: "#finish", inForms: true });
$("#reopen").addEventListener("click", () => sheet.reopen().catch((error) => hint(error.message)));
if (has("#guideline-changes")) {
  const form = $("#guideline-changes form", HTMLFormElement);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const sent = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
    if (sent?.ok) form.closest("section")?.remove();
  });
}

cursor.describe = () => marks.describe() + (notes.inHand ? ` ${t("Has a note.")}` : "");
sheet.listeners.push(() => showStatus(sheet));
if (has("#own-evaluation")) import("../learning/own_sheet.js").then((panel) => panel.evaluateOwnSheet(marks, sheet));
workspace.start(data.sheet.position);
sheet.sync();
if (sheet.queue.finishing) keepTrying(() => sheet.keepPromise());
sendLeftovers(data.sheet.id);
countTime(data.sheet.id, () => !sheet.closed);
