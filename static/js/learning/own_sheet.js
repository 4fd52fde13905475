/** In the editor: the round's model against the annotator's own sheet. It asks only while its panel is open. */
import { request } from "../api.js";
import { $ } from "../dom.js";
import { t, tn } from "../i18n.js";
import { neighbour } from "../text/sorted.js";
import { isError, placesOf, showFigures } from "./figures.js";

export function evaluateOwnSheet(workspace, sheet) {
  const panel = $("#own-evaluation");
  const output = panel.querySelector("output");
  let [shown, asking, places] = [null, false, []];

  async function update() {
    if (!panel.open || asking || sheet.queue.length || shown === sheet.state.revision) return;
    const wanted = sheet.state.revision;
    asking = true;
    try {
      const { models } = await request(panel.dataset.api);
      showFigures(models);
      places = placesOf(workspace.text, models[0].verdicts.filter(isError));
      output.textContent = tn("{count} difference", "{count} differences", places.length);
      shown = wanted;
    } catch (error) {
      output.textContent = error.status === 404 ? t("This sheet did not start from suggestions.") : error.message;
    }
    asking = false;
    if (sheet.state.revision !== wanted) update();
  }

  for (const [name, direction] of [
    ["previous", -1],
    ["next", 1],
  ]) {
    panel.querySelector(`[name=${name}]`).addEventListener("click", () => {
      if (places.length) workspace.goTo(neighbour(places, workspace.cursor.offset, direction));
    });
  }
  panel.addEventListener("toggle", update);
  const showStatus = sheet.onStatus;
  sheet.onStatus = () => {
    showStatus();
    update();
  };
  update();
}
