/** Always say whether the work is saved, and if not, why and what to do. */
import { $, h, notice } from "../dom.js";
import { t, tn } from "../i18n.js";

/** A readable list of changes, for a person to keep or to hand to the manager. */
function download(changes, text, labels) {
  const lines = changes.map(({ kind, start, end, on, label, text: note, reason }) => {
    const quote = text.quote(kind === "boundary" ? Math.max(0, end - 60) : start, end);
    const values = { quote, note, label: labels.find(({ id }) => id === label)?.title ?? t("a removed label") };
    const what = {
      boundary: on ? t("sentence ends after: {quote}", values) : t("no sentence end after: {quote}", values),
      label: on ? t("set “{label}” on: {quote}", values) : t("remove “{label}” on: {quote}", values),
      note: t("note “{note}” on: {quote}", values),
    }[kind];
    return `${start}-${end}: ${what}${reason ? ` (${reason})` : ""}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "text/plain;charset=utf-8" }));
  h("a", { href, download: "unsaved-changes.txt" }).click();
}

const isSignedOut = (error) => error?.code === "not_authenticated" || error?.status === 404;

function state({ error, queue }) {
  const offline = (words, withChanges) => ["offline", queue.length ? withChanges : words];
  if (isSignedOut(error)) {
    return offline(
      t("Signed out"),
      tn("Signed out, {count} change kept", "Signed out, {count} changes kept", queue.length),
    );
  }
  if (error && (error.status === 0 || error.status >= 500)) {
    return offline(t("Offline"), tn("Offline, {count} change kept", "Offline, {count} changes kept", queue.length));
  }
  if ((error && queue.length) || queue.refused.length) return ["held", t("Not saved")];
  return queue.length ? ["saving", t("Saving…")] : ["saved", t("Saved")];
}

export function showStatus(sheet, text, labels) {
  const { error, queue } = sheet;
  const [name, words] = state(sheet);
  // A screen reader hears of trouble, not of every save.
  $("#status").ariaLive =
    name === "saving" || ($("#status").dataset.state === "saving" && name === "saved") ? "off" : "polite";
  $("#status").dataset.state = name;
  if ($("#status").textContent !== words) $("#status").textContent = words;
  $("#finish").hidden = Boolean(sheet.state.closed);
  $("#reopen").hidden = !sheet.state.can_reopen;

  if (isSignedOut(error)) {
    const link = h("a", { href: "/login/", target: "_blank", className: "button" }, t("Sign in again"));
    notice(
      "sheet",
      "error",
      t("You are no longer signed in as this sheet's owner. Your changes wait in this browser."),
      link,
    );
  } else if (name === "held") {
    const held = () => [...queue.refused, ...(error ? queue.pending() : [])];
    const discard = () => confirm(t("Give up these changes for good?")) && sheet.discard(held());
    notice(
      "sheet",
      "error",
      error?.message ?? queue.refused[0].reason,
      " ",
      tn(
        "Not saved, but kept in this browser: {count} change.",
        "Not saved, but kept in this browser: {count} changes.",
        held().length,
      ),
      h("button", { onclick: () => download(held(), text, labels) }, t("Download")),
      h("button", { onclick: discard }, t("Discard")),
    );
  } else if (name === "offline" && queue.unstored.size) {
    notice(
      "sheet",
      "error",
      t("This browser's storage is full or switched off. Keep this tab open until it says Saved."),
    );
  } else if (error?.status >= 500) {
    notice("sheet", "error", error.message); // such as a full disk
  } else if (sheet.state.closed) {
    notice("sheet", "", sheet.state.closed);
  } else if (sheet.awaitsSuggestions) {
    notice("sheet", "warning", t("The suggestions are on their way. If you begin now, you work without them."));
  } else {
    notice("sheet");
  }
}
