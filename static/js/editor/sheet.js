/**
 * Keeps the page and the server in step. What is shown is always the server's last known state with the
 * queue's changes on top.
 */
import { request } from "../api.js";
import { stored } from "../dom.js";
import { t } from "../i18n.js";
import { Queue } from "../queue.js";

const RETRY_MS = [300, 1000, 2000, 3000];
const WAIT_FOR_SUGGESTIONS_MS = 1500;

export class Sheet {
  /** Called whenever the state of saving may have changed. */
  onStatus = () => {};
  /** Why the last attempt to save failed, or null. */
  error = null;
  #own = new Set(); // ids of changes made here since the state was read: the server cannot have counted them
  #running = null;
  #again = false;
  #failures = 0;

  /** Each part has `load(state)`, `apply(change)` and the `kind` of change that it takes. */
  constructor(state, parts, redraw) {
    Object.assign(this, { parts, redraw, queue: new Queue(state.id), url: `/api/v1/sheets/${state.id}/` });
    this.#load(state);
    addEventListener("storage", (event) => {
      if (!event.key?.startsWith(stored.key(this.queue.prefix))) return;
      if (event.newValue) this.#apply([JSON.parse(event.newValue)]); // another tab's change
      this.sync();
    });
    for (const type of ["online", "focus", "pageshow"]) addEventListener(type, () => this.sync());
    addEventListener("beforeunload", (event) => this.queue.unstored.size && event.preventDefault());
  }

  #load(state) {
    this.state = state;
    this.#own.clear();
    for (const part of this.parts) part.load(state);
    for (const change of this.queue.pending()) this.#partFor(change)?.apply(change);
    this.redraw();
  }

  #partFor(change) {
    return this.parts.find((part) => part.kind === change.kind);
  }

  #apply(changes) {
    for (const change of changes) this.#partFor(change)?.apply(change);
    const [start, end] = changes.reduce(
      ([low, high], change) => [Math.min(low, change.start), Math.max(high, change.end)],
      [Infinity, 0],
    );
    this.redraw(start, end);
  }

  /** Queue changes, show them at once, and start sending. */
  change(changes) {
    const entries = this.queue.add(changes);
    for (const { id } of entries) this.#own.add(id);
    this.#apply(entries);
    this.sync();
  }

  /** Send until the queue is empty or an attempt fails. Only one request is ever under way. */
  sync() {
    clearTimeout(this.timer);
    this.#again = true;
    this.#running ??= this.#run().finally(() => {
      this.#running = null;
      this.onStatus();
    });
    this.onStatus();
    return this.#running;
  }

  async #run() {
    try {
      while (this.#again || this.queue.length) {
        this.#again = false;
        const { changes, revision } = await this.queue.send();
        const explained =
          changes.every(({ id }) => this.#own.has(id)) && revision === this.state.revision + changes.length;
        if (explained) this.state.revision = revision;
        if (!explained || (this.state.awaits_suggestions && !revision)) await this.reload();
        [this.error, this.#failures] = [null, 0];
      }
      if (this.awaitsSuggestions) this.timer = setTimeout(() => this.sync(), WAIT_FOR_SUGGESTIONS_MS);
    } catch (error) {
      this.error = error;
      if (error.code === "closed") await this.reload().catch(() => {});
      this.timer = setTimeout(() => this.sync(), RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
    }
  }

  get awaitsSuggestions() {
    return this.state.awaits_suggestions && !this.state.revision && !this.queue.length;
  }

  async reload() {
    this.#load(await request(this.url));
  }

  /** Finish, once the server has every change. Resolves to false if some still wait. */
  async finish() {
    const suggested = this.state.suggestions.length;
    await this.sync();
    if (this.queue.length || this.error) return false;
    if (this.queue.refused.length) throw new Error(t("Some changes were not saved. Make them again, or discard them."));
    if (this.state.suggestions.length !== suggested)
      throw new Error(t("The suggestions have just come. Check them first."));
    this.#load(await request(`${this.url}finish/`, { revision: this.state.revision }));
    return true;
  }

  async reopen() {
    await this.#running;
    this.#load(await request(`${this.url}reopen/`, {}));
    await this.sync();
  }

  /** Give up the changes that cannot be saved. */
  async discard(changes) {
    this.queue.remove(changes);
    this.queue.refused = [];
    await this.reload().catch(() => {});
    await this.sync();
  }
}
