/** Active time: from one key, click or scroll to the next, unless that is a pause or the tab was hidden. */
import { request } from "../api.js";
import { address } from "../dom.js";

const PAUSE = 120_000; // nobody reads one screen for longer
const REPORT_EVERY = 20_000;
const MOST = 4 * 3_600_000; // that the server takes at once

/** @param {number} sheet @param {() => boolean} isOpen */
export function countTime(sheet, isOpen) {
  /** When the person last did something here. Null while the tab is hidden. @type {number | null} */
  let last = document.hidden ? null : Date.now(); // unlike performance.now(), it goes on while a laptop sleeps
  let [unreported, tried] = [0, 0];

  function report() {
    const sent = Math.min(unreported, MOST);
    if (!sent) return;
    [unreported, tried] = [unreported - sent, 0];
    request(address(`api/v1/sheets/${sheet}/time/`), { seconds: sent / 1000 }, { keepalive: true }).catch((error) => {
      if (error.passes) [unreported, tried] = [unreported + sent, tried + sent];
    });
  }

  /** @param {boolean} leaving */
  function count(leaving) {
    const now = Date.now();
    if (last !== null && isOpen() && now > last && now - last <= PAUSE) unreported += now - last;
    last = leaving ? null : now;
    if (leaving || unreported - tried >= REPORT_EVERY) report();
  }

  for (const name of ["keydown", "pointerdown", "pointermove", "wheel", "scroll"]) {
    addEventListener(name, () => count(document.hidden), { capture: true, passive: true });
  }
  document.addEventListener("visibilitychange", () => count(document.hidden));
  addEventListener("pagehide", () => count(true));
}
