/**
 * Undo and redo. They are changes like any other, and the two stacks outlast a reload.
 *
 * @import { Change } from "../kinds/protocol.js"
 * @typedef {Record<"undo" | "redo", Record<"undo" | "redo", Change[]>[]>} Stacks
 */
import { stored } from "../dom.js";

const DEPTH = 200;

export class Undo {
  /** @type {Stacks} */
  #fallback = { undo: [], redo: [] };

  /** A correction of the text ends the history, whose offsets are old. @param {number} sheetId */
  constructor(sheetId, textVersion = 0) {
    this.name = textVersion ? `undo:${sheetId}:${textVersion}` : `undo:${sheetId}`;
  }

  /** @returns {Stacks} */
  get stacks() {
    return stored.get(this.name) ?? this.#fallback;
  }

  set stacks(stacks) {
    this.#fallback = stacks;
    if (!stored.set(this.name, stacks)) stored.set(this.name, null);
  }

  /**
   * Note an edit: its changes, and those that take it back.
   * @param {Change[]} forward
   * @param {Change[]} backward
   */
  push(forward, backward) {
    this.stacks = { undo: [...this.stacks.undo.slice(1 - DEPTH), { redo: forward, undo: backward }], redo: [] };
  }

  /** The changes that "undo" or "redo" the next edit, or undefined. @param {"undo" | "redo"} direction */
  take(direction) {
    const { stacks } = this;
    const edit = stacks[direction].pop();
    if (edit) stacks[direction === "undo" ? "redo" : "undo"].push(edit);
    this.stacks = stacks;
    return edit?.[direction];
  }

  forget() {
    stored.set(this.name, null);
  }
}
