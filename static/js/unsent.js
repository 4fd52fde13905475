/** On ordinary pages: send what closed editors left behind, and say what is still not saved. */
import { $, address, h } from "./dom.js";
import { t, tn } from "./i18n.js";
import { sendLeftovers, waysOut } from "./queue.js";

const AGAIN_MS = 5000;
let timer = 0;

/** @param {Awaited<ReturnType<typeof sendLeftovers>>[number]} outcome */
function warning({ queue, error }) {
  const held = () => [...queue.refused, ...queue.pending()];
  const [count, wish] = [held().length, queue.finishing];
  if (!count && !wish) return [];
  const unsaved = tn(
    "This browser holds {count} change not saved on the server.",
    "This browser holds {count} changes not saved on the server.",
    count,
  );
  const finishing = wish?.failed
    ? t("A sheet that you wanted to finish is still open. {reason}", { reason: wish.failed })
    : t("The sheet will be finished as soon as your changes are saved.");
  const line = h("p", { className: "notice warning" }, count > 0 && `${unsaved} `, wish && `${finishing} `);
  if (error?.code === "gone") {
    // The text went with the sheet, so only notes can be put in words.
    const buttons = waysOut(
      held,
      ({ id, start, end, text, ...mark }) => text ?? JSON.stringify(mark),
      (changes) => {
        queue.discard(changes);
        sendAndReport();
      },
    );
    line.append(error.message, ...buttons);
  } else {
    line.append(h("a", { href: address(`sheets/${queue.sheetId}/`) }, t("Open the sheet")));
  }
  return [line];
}

export async function sendAndReport() {
  clearTimeout(timer);
  const outcomes = await sendLeftovers();
  const box = $("#unsent");
  const lines = outcomes.flatMap(warning);
  if (lines.map((line) => line.textContent).join("") !== box.textContent) box.replaceChildren(...lines);
  for (const { queue } of outcomes.filter(({ finished }) => finished)) {
    const link = h("a", { href: address(`sheets/${queue.sheetId}/`) }, t("Open the sheet"));
    const news = t("The sheet that you finished offline is now saved and finished.");
    box.before(h("p", { className: "notice success", role: "status" }, news, " ", link));
  }
  if (outcomes.some(({ error }) => error && error.code !== "gone")) timer = setTimeout(sendAndReport, AGAIN_MS);
}
