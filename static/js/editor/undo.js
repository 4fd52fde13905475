/** Undo and redo. They are changes like any other, and the two stacks outlast a reload. */
import { stored } from "../dom.js";

const DEPTH = 200;

export class Undo {
  #fallback = { undo: [], redo: [] };

  constructor(sheetId) {
    this.name = `undo:${sheetId}`;
  }

  get stacks() {
    return stored.get(this.name) ?? this.#fallback;
  }

  set stacks(stacks) {
    this.#fallback = stacks;
    if (!stored.set(this.name, stacks)) stored.set(this.name, null);
  }

  /** Note an edit: its changes, and those that take it back. */
  push(forward, backward) {
    this.stacks = { undo: [...this.stacks.undo.slice(1 - DEPTH), { redo: forward, undo: backward }], redo: [] };
  }

  /** The changes that "undo" or "redo" the next edit, or undefined. */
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
