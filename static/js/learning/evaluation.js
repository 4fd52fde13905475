/** One or two models against gold, in the text. */
import { request } from "../api.js";
import { $, h, hint, notice, pageData } from "../dom.js";
import { number, t, tn } from "../i18n.js";
import { LOOK_BACK, onLastWord } from "../text/ends.js";
import { band, names } from "../text/labels.js";
import { between, neighbour } from "../text/sorted.js";
import { Workspace } from "../text/workspace.js";
import { isError, placesOf, showFigures } from "./figures.js";

const LANE = 14; // pixels
const LETTERS = ["A", "B"];
const SIGNS = { right: "✓", extra: "×", missed: "○" };

const data = pageData();
const workspace = new Workspace(data, data.sentences || null, 3 * LANE + 4);
const { cursor, keys, view, strip, text, sentences } = workspace;
const labels = new Map(data.labels.map((label) => [label.id, label]));
let evaluation, errors, goldEnds;
let [decisions, busy] = [0, false];

const verdictsIn = (model, low, high = low) => between(model.verdicts, low, high, (one) => one.start);
const inGold = ({ kind }) => kind !== "extra";
const inModel = ({ kind }) => kind !== "missed";
/** Where the verdicts on the place in hand start. */
const here = () => (sentences ? cursor.offset : cursor.span.end);

function findErrors() {
  const { models } = evaluation;
  const name = ({ start, label, kind }) => `${start} ${label} ${kind}`;
  const wrong = models.map((model) => model.verdicts.filter(isError));
  const known = wrong.map((verdicts) => new Set(verdicts.map(name)));
  const differing = $("#only-differences")?.checked;
  errors = placesOf(
    text,
    wrong.flat().filter((one) => !differing || !known.every((some) => some.has(name(one)))),
  );
}

function load(fresh) {
  evaluation = fresh;
  goldEnds = fresh.models[0].verdicts.filter(inGold).map(({ end }) => end);
  findErrors();
  showFigures(
    fresh.models,
    LETTERS.map((letter) => `${letter}: `),
  );
  view.refresh();
  strip.draw();
  showPlace();
}

function drawBoundaries(start, end) {
  return evaluation.models.flatMap((model, at) =>
    verdictsIn(model, start - LOOK_BACK, end).flatMap((one) => {
      const last = text.cut(one.end).end;
      const className = `verdict ${LETTERS[at].toLowerCase()}-${one.kind}${inGold(one) ? " gold-end" : ""}`;
      const sign = { start: last - 1, end: last, className };
      return isError(one) ? [sign, onLastWord(text, one.end, `wrong-${one.kind}`)] : [sign];
    }),
  );
}

function drawLabels(element, index) {
  const found = evaluation.models.map((model) => verdictsIn(model, sentences[index][0]));
  const lanes = [found.flat().filter(inGold), ...found.map((verdicts) => verdicts.filter(inModel))];
  lanes.forEach((verdicts, lane) => {
    const ids = [...new Set(verdicts.map(({ label }) => label))];
    const width = (LANE - 4) / ids.length;
    element.append(
      ...ids.map((id, at) => band(labels.get(id).colour, lane * LANE + at * width, width, lane ? "suggested" : "")),
    );
  });
  const wrong = found.flatMap((verdicts, at) =>
    verdicts.filter(isError).map(({ label, kind }) => ({
      ...labels.get(label),
      title: `${LETTERS[at]} ${SIGNS[kind]} ${labels.get(label).title}`,
    })),
  );
  if (!wrong.length) return;
  element.classList.add("contested");
  element.append(names(wrong));
}

function describe({ kind, label, probability }) {
  const values = { label: labels.get(label)?.title, percent: Math.round(probability * 100) };
  if (sentences) {
    if (kind === "right") return t("“{label}” is right ({percent}% likely).", values);
    return kind === "extra"
      ? t("“{label}” is not in gold ({percent}% likely).", values)
      : t("Misses gold's “{label}” ({percent}% likely).", values);
  }
  if (kind === "right") return t("Ends the sentence here, as gold does ({percent}% likely).", values);
  return kind === "extra"
    ? t("Ends a sentence here, but gold does not ({percent}% likely).", values)
    : t("Misses gold's end of a sentence here ({percent}% likely).", values);
}

const descriptions = () =>
  evaluation.models.map(
    (model, at) =>
      `${LETTERS[at]}: ${verdictsIn(model, here()).map(describe).join(" ") || t("No mark here, as in gold.")}`,
  );

function showPlace() {
  const position = errors.indexOf(cursor.offset) + 1;
  $("#error-count").textContent = position
    ? t("Error {number} of {total}", { number: number(position), total: number(errors.length) })
    : tn("{count} place with an error", "{count} places with an error", errors.length);
  $("#here").replaceChildren(...descriptions().map((line) => h("p", {}, line)));
}

function step(direction) {
  if (errors.length) workspace.goTo(neighbour(errors, cursor.offset, direction));
  else hint(t("There is no error to go to."));
}

/** Send a change to gold, and show the figures as they then are, whether it was taken or not. */
async function write(route, body, change) {
  if (busy) return hint(t("The last change is still being saved. Try again."));
  busy = true;
  try {
    await request(data.gold_api + route, body);
    decisions += change;
    notice("gold");
    hint(t("Gold is changed."));
  } catch (error) {
    notice("gold", "error", t("Gold is not changed. {reason}", { reason: error.message }));
  }
  await request(data.api).then(load, (error) =>
    notice("gold", "error", t("The figures are out of date. {reason}", { reason: error.message })),
  );
  $("#undo").disabled = !decisions;
  busy = false;
}

function changeGold() {
  if (cursor.fetch()) return;
  const [model] = evaluation.models;
  const found = verdictsIn(model, here());
  if (sentences && !model.sets_all)
    return hint(t("This model does not know every label. Open the document's gold to change it."));
  const place = sentences
    ? { ...cursor.sentence, labels: found.filter(inModel).map(({ label }) => label) }
    : { start: here(), end: here(), labels: found.some(inGold) ? [] : [0] };
  write(
    "decisions/",
    { places: [place], revision: evaluation.revision, reason: t("Changed in the live evaluation.") },
    1,
  );
}

if (sentences) view.paragraphDecorators.push(drawLabels);
else view.decorators.push(drawBoundaries);
cursor.boundaries = () => goldEnds;
cursor.onMove = showPlace;
cursor.describe = () => descriptions().join(" ");
strip.layers.push(() => ({ colour: "--bad", side: "both", places: errors.map((offset) => [offset]) }));
keys.add(["d"], t("Next error"), () => step(1), { button: "#next-error", repeats: true });
keys.add(["Shift+d"], t("Previous error"), () => step(-1), { button: "#previous-error", repeats: true });
if ($("#change-gold")) {
  keys.add(["g"], t("Change gold here"), changeGold, { button: "#change-gold" });
  keys.add(["z", "Ctrl+z"], t("Undo"), () => decisions && write("undo/", {}, -1), { button: "#undo" });
}
$("#only-differences")?.addEventListener("change", () => {
  load(evaluation);
  workspace.focus();
});
load(data.evaluation);
workspace.start();
