/**
 * Changes that the server has not confirmed yet.
 *
 * Each lies under a key of its own in the browser's storage, so tabs cannot overwrite each other's, and
 * under its owner's account, so nobody else's page sends it. The server ignores an id that it has seen.
 *
 * @typedef {{id?: string, kind: string, start: number, end: number, on?: boolean, label?: number,
 *            text?: string, wrong_split?: boolean}} Change
 */
import { request } from "./api.js";
import { stored } from "./dom.js";

const BATCH = 200;

export class Queue {
  constructor(sheetId) {
    this.sheetId = sheetId;
    this.prefix = `queue:${sheetId}:`;
    /** What the storage did not take. It lives only as long as the page. */
    this.unstored = new Map();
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

  /** Ids sort in the order of their making, even if the clock is put back. */
  add(changes) {
    const last = Number(this.#names().at(-1)?.slice(this.prefix.length).split("-")[0] ?? 0);
    const first = Math.max(Date.now(), last + 1);
    return changes.map((change, index) => {
      const random = crypto.getRandomValues(new Uint32Array(2)).join("");
      const entry = { ...change, id: `${String(first + index).padStart(15, "0")}-${random}` };
      if (!stored.set(this.prefix + entry.id, entry)) this.unstored.set(this.prefix + entry.id, entry);
      return entry;
    });
  }

  remove(changes) {
    for (const { id } of changes) {
      stored.set(this.prefix + id, null);
      this.unstored.delete(this.prefix + id);
    }
  }

  /** Changes that the server can never take, each with the reason. They are kept for their owner to see. */
  get refused() {
    return stored.get(`refused:${this.sheetId}`, []);
  }

  set refused(changes) {
    stored.set(`refused:${this.sheetId}`, changes.length ? changes : null);
  }

  /** Send the oldest changes, or none just to learn the revision. A revision of null is unknown. */
  async send() {
    const changes = this.pending(BATCH);
    try {
      const { revision } = await request(`/api/v1/sheets/${this.sheetId}/changes/`, { changes });
      this.remove(changes);
      return { changes, revision };
    } catch (error) {
      const bad = changes.find((change) => change.id === error.details?.change);
      if (!bad) throw error;
      this.refused = [...this.refused, { ...bad, reason: error.message }]; // so that it holds up no others
      this.remove([bad]);
      return { changes: [], revision: null };
    }
  }
}

/** Send what closed tabs left behind. Returns the queues that still hold something. */
export async function sendLeftovers(exceptSheetId) {
  const names = [...stored.names("queue:"), ...stored.names("refused:")];
  const ids = new Set(names.map((name) => Number(name.split(":")[1])));
  ids.delete(exceptSheetId);
  const queues = [...ids].map((id) => new Queue(id));
  for (const queue of queues) {
    try {
      while (queue.pending(1).length) await queue.send();
    } catch {
      // It stays in the queue, and the caller says so.
    }
  }
  return queues.filter((queue) => queue.length || queue.refused.length);
}
