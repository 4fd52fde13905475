/**
 * Always say whether the work is saved, and if not, why and what to do.
 *
 * @import { Sheet } from "./sheet.js"
 */
import { $, address, h, notice } from "../dom.js";
import { t, tn } from "../i18n.js";
import { waysOut } from "../queue.js";

/** @param {Sheet} sheet */
function state({ error, queue }) {
  const count = queue.length;
  if (error?.code === "not_authenticated") {
    const kept = tn("Signed out, {count} change kept", "Signed out, {count} changes kept", count);
    return ["offline", count ? kept : t("Signed out")];
  }
  if (error?.passes) {
    const kept = tn("Offline, {count} change kept", "Offline, {count} changes kept", count);
    return ["offline", count ? kept : t("Offline")];
  }
  if ((error && count) || queue.refused.length) return ["held", t("Not saved")];
  if (error?.code === "gone") return ["offline", t("Not available")];
  return count ? ["saving", t("Saving…")] : ["saved", t("Saved")];
}

/** @param {Sheet} sheet */
function showHeld(sheet) {
  const { error, queue } = sheet;
  const held = () => [...queue.refused, ...(error ? queue.pending() : [])];
  const kept = tn(
    "Not saved, but kept in this browser: {count} change.",
    "Not saved, but kept in this browser: {count} changes.",
    held().length,
  );
  const buttons = waysOut(
    held,
    (change) => sheet.partFor(change).tell(change),
    (changes) => sheet.discard(changes),
  );
  notice("sheet", "error", error?.message ?? queue.refused[0].reason, " ", kept, ...buttons);
}

/** @param {Sheet} sheet */
export function showStatus(sheet) {
  if (sheet.leaving) return; // "Reopen" must not come under the pointer
  const { error, queue } = sheet;
  const [status, [name, words]] = [$("#status"), state(sheet)];
  // A screen reader hears of trouble, not of every save.
  status.ariaLive = name === "saving" || (status.dataset.state === "saving" && name === "saved") ? "off" : "polite";
  status.dataset.state = name;
  if (status.textContent !== words) status.textContent = words;
  $("#finish").hidden = Boolean(sheet.closed);
  $("#reopen").hidden = !sheet.state.can_reopen || error?.code === "gone";

  if (error?.code === "not_authenticated") {
    const link = h("a", { href: address("login/"), target: "_blank", className: "button" }, t("Sign in again"));
    const why = t("You are no longer signed in as this sheet's owner. Your changes wait in this browser.");
    notice("sheet", "error", why, link);
  } else if (name === "held") {
    showHeld(sheet);
  } else if (name === "offline" && queue.unstored.size) {
    const why = t("This browser's storage is full or switched off. Keep this tab open until it says Saved.");
    notice("sheet", "error", why);
  } else if (error && (error.status >= 500 || error.code === "gone")) {
    notice("sheet", "error", error.message); // such as a full disk
  } else if (sheet.closed) {
    notice("sheet", "", sheet.closed);
  } else if (sheet.awaitsSuggestions) {
    notice("sheet", "warning", t("The suggestions are on their way. If you begin now, you work without them."));
  } else {
    notice("sheet");
  }
}
