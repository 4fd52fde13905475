/** The annotator's editor. */
import { $, hint, notice, pageData, say } from "../dom.js";
import { number, t } from "../i18n.js";
import { sendLeftovers } from "../queue.js";
import { LOOK_BACK } from "../text/ends.js";
import { neighbour } from "../text/sorted.js";
import { Workspace } from "../text/workspace.js";
import { Boundaries } from "./boundaries.js";
import { Labels, marginFor } from "./labels.js";
import { Notes } from "./notes.js";
import { Sheet } from "./sheet.js";
import { showStatus } from "./status.js";
import { Undo } from "./undo.js";

const data = pageData();
const workspace = new Workspace(data, data.sentences, marginFor(data));
const { cursor, keys, view, strip, text } = workspace;
const undo = new Undo(data.sheet.id);
const marks = data.sentences ? new Labels(workspace, edit, data) : new Boundaries(workspace, edit);
const notes = new Notes(workspace, edit);
const sheet = new Sheet(data.sheet, [marks, notes], redraw);
let finishing = null; // the attempt to finish that is under way

/** Draw again between two offsets, or without any after the whole state was read. */
function redraw(start, end) {
  view.refresh(start && start - LOOK_BACK, end && end + LOOK_BACK);
  strip.draw();
  if (start !== undefined) return;
  const doubts = marks.doubtfulPlaces.length;
  $("#next-doubt").hidden = !doubts;
  $("#next-doubt span").textContent = `(${number(doubts)})`;
  for (const part of document.querySelectorAll("[data-with-suggestions]")) part.hidden = !marks.suggested.length;
}

function mayEdit() {
  if (sheet.state.closed) hint(sheet.state.closed);
  return !sheet.state.closed;
}

function send(changes) {
  finishing = null; // they are not done after all
  sheet.change(changes);
  say(marks.describe() || t("No sentence end."));
}

function edit(forward, backward, { always = false } = {}) {
  if (!always && !mayEdit()) return;
  undo.push(forward, backward);
  send(forward);
}

function step(direction) {
  const changes = mayEdit() && undo.take(direction);
  if (!changes) return;
  cursor.moveTo(changes[0].start - (changes[0].kind === "boundary"));
  send(changes);
}

async function finish() {
  if (sheet.state.closed) return location.assign(data.next);
  if (finishing) return;
  const attempt = {};
  finishing = attempt;
  try {
    while (finishing === attempt && !sheet.state.closed) {
      if (await sheet.finish()) {
        undo.forget();
        if (!sheet.queue.length) location.assign(data.next);
        break;
      }
      notice("finish", "warning", t("The sheet will be finished as soon as your changes are saved."));
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  } catch (error) {
    hint(t("Not finished. {reason}", { reason: error.message }));
  }
  finishing = null;
  notice("finish");
  sheet.sync();
}

function nextDoubt(direction) {
  const from = direction > 0 ? cursor.span.end - 1 : cursor.offset;
  const place = neighbour(marks.doubtfulPlaces, from, direction);
  if (place === undefined) return hint(t("No place here is marked as doubtful."));
  workspace.goTo(place);
  hint(marks.describe());
}

keys.add(["d"], t("Next doubtful place"), () => nextDoubt(1), { button: "#next-doubt" });
keys.add(["Shift+d"], t("Previous doubtful place"), () => nextDoubt(-1));
keys.add(["z", "Ctrl+z"], t("Undo"), () => step("undo"), { button: "#undo", repeats: true });
keys.add(["y", "Ctrl+y", "Ctrl+Shift+z"], t("Redo"), () => step("redo"), { button: "#redo", repeats: true });
keys.add(["Ctrl+Enter"], t("Finish and go on to the next document"), finish, { button: "#finish" });
$("#reopen").addEventListener("click", () => sheet.reopen().catch((error) => hint(error.message)));
$("#guideline-changes form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const sent = await fetch(event.target.action, { method: "POST", body: new FormData(event.target) }).catch(() => null);
  if (sent?.ok) $("#guideline-changes").remove();
});

cursor.describe = () => marks.describe() + (notes.at(cursor.offset) ? ` ${t("Has a note.")}` : "");
sheet.onStatus = () => showStatus(sheet, text, data.labels);
if ($("#own-evaluation"))
  import("../learning/own_sheet.js").then(({ evaluateOwnSheet }) => evaluateOwnSheet(workspace, sheet));
workspace.start(data.sheet.position);
sheet.sync();
sendLeftovers(data.sheet.id);
