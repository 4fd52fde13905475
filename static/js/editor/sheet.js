/**
 * Keeps the page and the server in step. What is shown is always the server's last known state with the
 * queue's changes on top.
 *
 * @import { ApiError } from "../api.js"
 * @import { Change, SheetMarks, SheetState } from "../kinds/protocol.js"
 * @import { Span } from "../text/words.js"
 * @import { Notes } from "./notes.js"
 */
import { refusal, request } from "../api.js";
import { stored } from "../dom.js";
import { t } from "../i18n.js";
import { notYet, Queue } from "../queue.js";

const RETRY_MS = [300, 1000, 2000, 3000];
const WAIT_FOR_SUGGESTIONS_MS = 1500;

export class Sheet {
  /** Called whenever the state of saving may have changed. @type {(() => void)[]} */
  listeners = [];
  /** Why the last attempt to save failed. @type {ApiError | null} */
  error = null;
  /** Whether the browser is on its way to the next sheet. */
  leaving = false;
  /** Ids of changes made here since the state was read: the server cannot have counted them. */
  #own = new Set();
  /** @type {Promise<void> | null} */
  #running = null;
  #again = false;
  #failures = 0;
  #timer = 0;

  /**
   * @param {SheetState} state
   * @param {SheetMarks} marks
   * @param {Notes} notes
   * @param {(state: SheetState, stretch?: Span) => void} redraw
   */
  constructor(state, marks, notes, redraw) {
    this.state = state;
    this.marks = marks;
    this.notes = notes;
    this.redraw = redraw;
    this.queue = new Queue(state.id);
    this.#load(state);
    addEventListener("storage", (event) => {
      if (!event.key?.startsWith(stored.key(this.queue.prefix))) return;
      if (event.newValue) this.#apply(this.#onThisText([JSON.parse(event.newValue)])); // another tab's change
      this.sync();
    });
    addEventListener("pagehide", () => (this.leaving = false));
    for (const type of ["online", "focus", "pageshow"]) addEventListener(type, () => this.sync());
    addEventListener("beforeunload", (event) => this.queue.unstored.size && event.preventDefault());
  }

  /** Why the sheet cannot be changed, or null. */
  get closed() {
    return this.error?.code === "gone" ? this.error.message : this.state.closed;
  }

  /** @param {SheetState} state */
  #load(state) {
    if (state.text_version !== this.state.text_version) return location.reload();
    this.state = state;
    this.#own.clear();
    this.marks.load(state);
    this.notes.load(state);
    for (const change of this.#onThisText(this.queue.pending())) this.partFor(change).apply(change);
    this.redraw(state);
  }

  /** The others were made before a correction, and show once the server has moved them. @param {Change[]} changes */
  #onThisText(changes) {
    return changes.filter((change) => (change.text_version ?? 0) === this.state.text_version);
  }

  /** @param {Change} change */
  partFor(change) {
    return change.kind === this.notes.kind ? this.notes : this.marks;
  }

  /** Returns the changes that take these back. @param {Change[]} changes */
  #apply(changes) {
    const stretch = { start: Infinity, end: 0 };
    const inverses = changes.map((change) => {
      const part = this.partFor(change);
      const inverse = part.inverse(change);
      const { start, end } = part.apply(change);
      [stretch.start, stretch.end] = [Math.min(stretch.start, start), Math.max(stretch.end, end)];
      return inverse;
    });
    this.redraw(this.state, stretch);
    return inverses.reverse().flat();
  }

  /**
   * Queue changes, show them at once, and start sending. Returns those that take them back.
   * @param {Change[]} changes
   */
  change(changes) {
    const { text_version } = this.state;
    for (const { id } of this.queue.add(changes.map((change) => ({ ...change, text_version })))) this.#own.add(id);
    const inverse = this.#apply(changes);
    this.sync();
    return inverse;
  }

  #tell() {
    for (const listener of this.listeners) listener();
  }

  /** Send until the queue is empty or an attempt fails. Only one request is ever under way. */
  sync() {
    clearTimeout(this.#timer);
    this.#again = true;
    this.#running ??= this.#run().finally(() => {
      this.#running = null;
      this.#tell();
    });
    this.#tell();
    return this.#running;
  }

  async #run() {
    try {
      while (this.#again || this.queue.length) {
        this.#again = false;
        const { changes, revision, text_version = 0 } = await this.queue.send();
        if (revision !== null && text_version !== this.state.text_version) return location.reload();
        const expected = this.state.revision + changes.length;
        const explained = changes.every(({ id }) => this.#own.has(id)) && revision === expected;
        if (explained) this.state.revision = expected;
        if (!explained || (this.state.awaits_suggestions && !revision)) await this.reload();
        [this.error, this.#failures] = [null, 0];
      }
      if (this.awaitsSuggestions) this.#timer = setTimeout(() => this.sync(), WAIT_FOR_SUGGESTIONS_MS);
    } catch (error) {
      this.error = refusal(error);
      if (this.error.code === "gone") return;
      if (this.error.code === "closed") await this.reload().catch(() => {});
      this.#timer = setTimeout(() => this.sync(), RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
    }
  }

  get awaitsSuggestions() {
    return this.state.awaits_suggestions && !this.state.revision && !this.queue.length;
  }

  async reload() {
    this.#load(await request(this.queue.url));
  }

  /** So that any later page finishes the sheet, should this one be closed first. */
  promiseToFinish() {
    this.queue.finishing = { revision: this.state.revision + this.queue.length };
  }

  /**
   * Finish, once the server has every change. Resolves to false if some still wait.
   * @param {() => boolean} stillWanted
   */
  async finish(stillWanted) {
    const suggested = this.state.suggestions.length;
    await this.sync();
    if (this.queue.length || this.error || !stillWanted()) return false;
    if (this.queue.refused.length) throw notYet(t("Some changes were not saved. Make them again, or discard them."));
    if (this.state.suggestions.length !== suggested)
      throw notYet(t("The suggestions have just come. Check them first."));
    this.#load(await request(`${this.queue.url}finish/`, { revision: this.state.revision }));
    return true;
  }

  /** The same for a wish from an earlier visit. */
  async keepPromise() {
    await this.sync();
    if (this.queue.length || this.error) return false;
    await this.queue.keepPromise();
    const failed = this.queue.finishing?.failed;
    if (failed) throw notYet(failed);
    await this.reload();
    return true;
  }

  async reopen() {
    await this.#running;
    this.#load(await request(`${this.queue.url}reopen/`, {}));
    await this.sync();
  }

  /** Give up the changes that cannot be saved. @param {Change[]} changes */
  async discard(changes) {
    this.queue.discard(changes);
    await this.reload().catch(() => {});
    await this.sync();
  }
}
