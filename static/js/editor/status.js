/** Always say whether the work is saved, and if not, why and what to do. */
import { $, counted, h, notice } from "../dom.js";

/** A readable list of changes, for a person to keep or to hand to the manager. */
function download(changes, text, labels) {
  const lines = changes.map(({ kind, start, end, on, label, text: note, reason }) => {
    const what = {
      boundary: on ? "sentence ends after" : "no sentence end after",
      label: `${on ? "set" : "remove"} “${labels.find(({ id }) => id === label)?.title ?? "a removed label"}” on`,
      note: `note “${note}” on`,
    }[kind];
    const quote = text.quote(kind === "boundary" ? Math.max(0, end - 60) : start, end);
    return `${start}-${end}: ${what}: ${quote}${reason ? ` (${reason})` : ""}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "text/plain;charset=utf-8" }));
  h("a", { href, download: "unsaved-changes.txt" }).click();
}

function state({ error, queue }) {
  const waiting = queue.length ? `, ${counted(queue.length, "change")} kept` : "";
  if (error?.code === "not_authenticated" || error?.status === 404) return ["offline", `Signed out${waiting}`];
  if (error && (error.status === 0 || error.status >= 500)) return ["offline", `Offline${waiting}`];
  if ((error && queue.length) || queue.refused.length) return ["held", "Not saved"];
  return queue.length ? ["saving", "Saving…"] : ["saved", "Saved"];
}

export function showStatus(sheet, text, labels) {
  const { error, queue } = sheet;
  const [name, words] = state(sheet);
  // A screen reader hears of trouble, not of every save.
  $("#status").ariaLive = name === "saving" || $("#status").dataset.state === "saving" && name === "saved" ? "off" : "polite";
  $("#status").dataset.state = name;
  if ($("#status").textContent !== words) $("#status").textContent = words;
  $("#finish").hidden = Boolean(sheet.state.closed);
  $("#reopen").hidden = !sheet.state.can_reopen;

  if (words.startsWith("Signed out")) {
    const link = h("a", { href: "/login/", target: "_blank", className: "button" }, "Sign in again");
    notice("sheet", "error", "You are no longer signed in as this sheet's owner. Your changes wait in this browser.", link);
  } else if (name === "held") {
    const held = () => [...queue.refused, ...(error ? queue.pending() : [])];
    const discard = () => confirm("Give up these changes for good?") && sheet.discard(held());
    notice(
      "sheet",
      "error",
      `${error?.message ?? queue.refused[0].reason} Not saved, but kept in this browser: ${counted(held().length, "change")}.`,
      h("button", { onclick: () => download(held(), text, labels) }, "Download"),
      h("button", { onclick: discard }, "Discard"),
    );
  } else if (name === "offline" && queue.unstored.size) {
    notice("sheet", "error", "This browser's storage is full or switched off. Keep this tab open until it says Saved.");
  } else if (sheet.state.closed) {
    notice("sheet", "", sheet.state.closed);
  } else if (sheet.awaitsSuggestions) {
    notice("sheet", "warning", "The suggestions are on their way. If you begin now, you work without them.");
  } else {
    notice("sheet");
  }
}
