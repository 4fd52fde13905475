/**
 * In the editor: the round's model against the annotator's own sheet. It asks only while its panel is open.
 *
 * @import { Sheet } from "../editor/sheet.js"
 * @import { Page } from "../kinds/protocol.js"
 */
import { refusal, request } from "../api.js";
import { $ } from "../dom.js";
import { t, tn } from "../i18n.js";
import { neighbour } from "../text/sorted.js";
import { isError, positionsOf, showFigures } from "./figures.js";

/** @param {Page} page @param {Sheet} sheet */
export function evaluateOwnSheet(page, sheet) {
  const [panel, output] = [$("#own-evaluation", HTMLDetailsElement), $("#own-evaluation output")];
  let [shown, asking] = [-1, false];
  /** @type {number[]} */
  let positions = [];

  async function update() {
    if (!panel.open || asking || sheet.queue.length || shown === sheet.state.revision) return;
    const wanted = sheet.state.revision;
    asking = true;
    try {
      const { models } = await request(panel.dataset.api ?? "");
      showFigures(models);
      positions = positionsOf(page, models[0].verdicts.filter(isError));
      output.textContent = tn("{count} difference", "{count} differences", positions.length);
      shown = wanted;
    } catch (error) {
      const { status, message } = refusal(error);
      output.textContent = status === 404 ? t("This sheet did not start from suggestions.") : message;
    }
    asking = false;
    if (sheet.state.revision !== wanted) update();
  }

  /** @param {1 | -1} direction */
  function step(direction) {
    if (!positions.length) return;
    page.workspace.focus();
    page.goTo(neighbour(positions, page.position, direction));
  }

  $("#own-evaluation [name=previous]").addEventListener("click", () => step(-1));
  $("#own-evaluation [name=next]").addEventListener("click", () => step(1));
  panel.addEventListener("toggle", update);
  sheet.listeners.push(update);
  update();
}
