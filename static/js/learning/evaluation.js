/**
 * One or two models against gold, in the text.
 *
 * @import { Model, PageData, Verdict } from "../kinds/protocol.js"
 * @typedef {{revision: number, models: Model[]}} Evaluation
 */
import { refusal, request } from "../api.js";
import { $, h, has, hint, notice, pageData } from "../dom.js";
import { number, t, tn } from "../i18n.js";
import { isRepeatedKey } from "../once.js";
import { neighbour } from "../text/sorted.js";
import { loadKind } from "../text/workspace.js";
import { isError, LETTERS, positionsOf, showFigures } from "./figures.js";

const BOUNCE_MS = 300;

const Verdicts = await loadKind("evaluation");
/** @type {PageData & {evaluation: Evaluation, api: string, gold_api: string}} */
const data = pageData();
const page = new Verdicts(data);
const { workspace } = page;
const { cursor, keys, view, strip } = workspace;
let { evaluation } = data;
/** @type {Verdict[]} */
let errors = [];
/** @type {number[]} */
let positions = [];
let [decisions, busy] = [0, false];

function findErrors() {
  const name = (/** @type {Verdict} */ { start, end, label, detail, kind }) =>
    String([start, end, label, kind, detail]);
  const wrong = evaluation.models.map((model) => model.verdicts.filter(isError));
  const known = wrong.map((verdicts) => new Set(verdicts.map(name)));
  const differing = has("#only-differences:checked");
  errors = wrong.flat().filter((one) => !differing || !known.every((some) => some.has(name(one))));
  positions = positionsOf(page, errors);
}

/** @param {Evaluation} fresh */
function load(fresh) {
  evaluation = fresh;
  page.load(fresh.models);
  findErrors();
  showFigures(
    fresh.models,
    LETTERS.map((letter) => `${letter}: `),
  );
  view.refresh();
  strip.draw();
  showPlace();
}

const descriptions = () =>
  evaluation.models.map(
    (model, at) => `${LETTERS[at]}: ${page.describe(model).join(" ") || t("No mark here, as in gold.")}`,
  );

function showPlace() {
  const rank = positions.indexOf(page.position) + 1;
  $("#error-count").textContent = rank
    ? t("Error {number} of {total}", { number: number(rank), total: number(positions.length) })
    : tn("{count} place with an error", "{count} places with an error", positions.length);
  $("#here").replaceChildren(...descriptions().map((line) => h("p", {}, line)));
}

/** @param {1 | -1} direction */
function step(direction) {
  if (!positions.length) return hint(t("There is no error to go to."));
  workspace.focus();
  page.goTo(neighbour(positions, page.position, direction));
}

/**
 * Send a change to gold, and show the figures as they then are, whether it was taken or not.
 * @param {string} route
 * @param {object} body
 * @param {number} change to the number of decisions that can be undone here
 */
async function write(route, body, change) {
  if (busy || isRepeatedKey(BOUNCE_MS)) return hint(t("That came too soon after the last decision, and was ignored."));
  busy = true;
  try {
    await request(data.gold_api + route, { ...body, revision: evaluation.revision });
    decisions += change;
    notice("gold");
    hint(t("Gold is changed."));
  } catch (error) {
    notice("gold", "error", t("Gold is not changed. {reason}", { reason: refusal(error).message }));
  }
  await request(data.api).then(load, (error) =>
    notice("gold", "error", t("The figures are out of date. {reason}", { reason: error.message })),
  );
  $("#undo", HTMLButtonElement).disabled = !decisions;
  busy = false;
}

function changeGold() {
  const places = cursor.fetch() ? [] : page.correction(evaluation.models[0]);
  if (places.length) write("decisions/", { places, reason: t("Changed in the live evaluation.") }, 1);
}

cursor.onMove = showPlace;
cursor.describe = () => descriptions().join(" ");
strip.layers.push(() => ({ colour: "--bad", side: "both", places: errors.map(({ start }) => [start]) }));
keys.add(["d"], t("Next error"), () => step(1), { button: "#next-error", repeats: true });
keys.add(["Shift+d"], t("Previous error"), () => step(-1), { button: "#previous-error", repeats: true });
if (has("#change-gold")) {
  keys.add(["g"], t("Change gold here"), changeGold, { button: "#change-gold" });
  keys.add(["z", "Ctrl+z"], t("Undo"), () => decisions && write("undo/", {}, -1), { button: "#undo" });
}
document.querySelector("#only-differences")?.addEventListener("change", () => {
  load(evaluation);
  workspace.focus();
});
load(evaluation);
workspace.start();
