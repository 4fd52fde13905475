/**
 * Changes that the server has not confirmed yet, and the wish to finish the sheet after them.
 *
 * Each lies under a key of its own in the browser's storage, so tabs cannot overwrite each other's, and
 * under its owner's account, so nobody else's page sends it. The server ignores an id that it has seen.
 *
 * @import { Change } from "./kinds/protocol.js"
 * @typedef {Change & {reason?: string}} Held
 */
import { ApiError, isSamePerson, refusal, request } from "./api.js";
import { address, h, stored } from "./dom.js";
import { t } from "./i18n.js";

const BATCH = 200;

export class Queue {
  /** What the storage did not take. It lives only as long as the page. @type {Map<string, Change>} */
  unstored = new Map();

  /** @param {number} sheetId */
  constructor(sheetId) {
    this.sheetId = sheetId;
    this.prefix = `queue:${sheetId}:`;
    this.url = address(`api/v1/sheets/${sheetId}/`);
  }

  #names() {
    return [...stored.names(this.prefix), ...this.unstored.keys()].sort();
  }

  get length() {
    return this.#names().length;
  }

  /** @returns {Change[]} oldest first */
  pending(limit = Infinity) {
    const names = this.#names().slice(0, limit);
    return names.map((name) => this.unstored.get(name) ?? stored.get(name)).filter(Boolean);
  }

  /** Ids sort in the order of their making, even if the clock is put back. @param {Change[]} changes */
  add(changes) {
    this.finishing = null; // they are not done after all
    const last = Number(this.#names().at(-1)?.slice(this.prefix.length).split("-")[0] ?? 0);
    const first = Math.max(Date.now(), last + 1);
    return changes.map((change, index) => {
      const random = crypto.getRandomValues(new Uint32Array(2)).join("");
      const entry = { ...change, id: `${String(first + index).padStart(15, "0")}-${random}` };
      if (!stored.set(this.prefix + entry.id, entry)) this.unstored.set(this.prefix + entry.id, entry);
      return entry;
    });
  }

  /** @param {Change[]} changes */
  remove(changes) {
    for (const { id } of changes) {
      stored.set(this.prefix + id, null);
      this.unstored.delete(this.prefix + id);
    }
  }

  /**
   * Changes that the server can never take, each with the reason. They are kept for their owner to see.
   * @returns {Held[]}
   */
  get refused() {
    return stored.get(`refused:${this.sheetId}`, []);
  }

  set refused(changes) {
    stored.set(`refused:${this.sheetId}`, changes.length ? changes : null);
  }

  /**
   * The wish to finish: with the revision that the sheet has once the changes are saved, or with why it failed.
   * @returns {{revision?: number, failed?: string} | null}
   */
  get finishing() {
    return stored.get(`finish:${this.sheetId}`);
  }

  set finishing(wish) {
    stored.set(`finish:${this.sheetId}`, wish);
  }

  /** Give up these changes, the refused ones and the wish to finish. @param {Change[]} changes */
  discard(changes) {
    this.remove(changes);
    this.refused = [];
    this.finishing = null;
  }

  /**
   * Send the oldest changes, or none just to learn the revision. A revision of null is unknown.
   * @returns {Promise<{changes: Change[], revision: number | null, text_version?: number}>}
   */
  async send() {
    const changes = this.pending(BATCH).map((change) => ({ text_version: 0, ...change })); // 0: an earlier release's
    try {
      const answer = await request(`${this.url}changes/`, { changes });
      this.remove(changes);
      return { changes, ...answer };
    } catch (caught) {
      const error = refusal(caught);
      if (error.status === 404 || error.code === "permission_denied") throw await whyMissing(error);
      const bad = changes.find((change) => change.id === error.details.change);
      if (!bad) throw error;
      this.refused = [...this.refused, { ...bad, reason: error.message }]; // so that it holds up no others
      this.remove([bad]);
      return { changes: [], revision: null };
    }
  }

  /**
   * Finish as was wished on an earlier page, unless the sheet is no longer as its owner saw it. Says whether it did.
   */
  async keepPromise() {
    if (this.finishing?.revision === undefined) return false;
    const { revision } = await this.send();
    const wish = this.finishing;
    if (!wish || this.length) return false;
    try {
      if (this.refused.length) throw notYet(t("Some changes were not saved. Make them again, or discard them."));
      if (revision !== wish.revision) throw notYet(t("The sheet has changed since. Check it and finish it again."));
      await request(`${this.url}finish/`, { revision });
      this.finishing = null;
      return true;
    } catch (caught) {
      if (refusal(caught).passes) throw caught;
      this.finishing = { failed: refusal(caught).message };
      return false;
    }
  }
}

/** Why a sheet cannot be finished, where the browser knows without asking. @param {string} message */
export const notYet = (message) => new ApiError(409, { code: "not_yet", message });

/** The server does not tell a sheet that is gone from one that belongs to someone else. @param {ApiError} error */
async function whyMissing({ status }) {
  if (!(await isSamePerson())) return new ApiError(status, { code: "not_authenticated" });
  const message = t("This sheet has been deleted, or you are no longer an annotator in its project.");
  return new ApiError(status, { code: "gone", message });
}

/**
 * Buttons to keep a readable list of changes that cannot be saved, and to give them up.
 * @param {() => Held[]} held
 * @param {(change: Change) => string} tell
 * @param {(changes: Change[]) => void} discard
 */
export function waysOut(held, tell, discard) {
  const download = () => {
    const lines = held().map((one) => `${one.start}-${one.end}: ${tell(one)}${one.reason ? ` (${one.reason})` : ""}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/plain;charset=utf-8" }));
    h("a", { href, download: "unsaved-changes.txt" }).click();
  };
  return [
    h("button", { onclick: download }, t("Download")),
    h("button", { onclick: () => confirm(t("Give up these changes for good?")) && discard(held()) }, t("Discard")),
  ];
}

/** Send what closed tabs left behind, and say of each sheet how that went. @param {number} [exceptSheetId] */
export async function sendLeftovers(exceptSheetId) {
  const names = ["queue:", "refused:", "finish:"].flatMap((prefix) => stored.names(prefix));
  const ids = [...new Set(names.map((name) => Number(name.split(":")[1])))].filter((id) => id !== exceptSheetId);
  const outcomes = [];
  for (const queue of ids.map((id) => new Queue(id))) {
    try {
      do await queue.send();
      while (queue.pending(1).length);
      outcomes.push({ queue, finished: await queue.keepPromise() });
    } catch (caught) {
      const error = refusal(caught);
      if (error.code === "gone" || error.code === "closed") queue.finishing = null;
      outcomes.push({ queue, error });
    }
  }
  return outcomes;
}
