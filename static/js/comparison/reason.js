/** The reason for the next decision. One whose decision was refused stays with its place. */
import { $ } from "../dom.js";

export class Reason {
  input = $("#reason", HTMLInputElement);
  /** @type {Map<string, string>} */
  #waiting = new Map();
  /** The place to which the text in the field is tied. @type {string | null} */
  #tiedTo = null;

  get text() {
    return this.input.value.trim();
  }

  /** Call when a decision is sent. What is typed from now on is for the next one. */
  take() {
    const { text } = this;
    [this.input.value, this.#tiedTo] = ["", null];
    return text;
  }

  /** @param {string} place @param {string} text */
  refused(place, text) {
    if (text) this.#waiting.set(place, text);
  }

  /** Call whenever another place may be in hand. @param {string} place */
  follow(place) {
    if (this.#tiedTo !== null && this.#tiedTo !== place) this.refused(this.#tiedTo, this.take());
    const waiting = this.#waiting.get(place);
    if (!waiting || this.text) return;
    [this.input.value, this.#tiedTo] = [waiting, place];
    this.#waiting.delete(place);
  }
}
