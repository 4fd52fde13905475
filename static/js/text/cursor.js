/**
 * The place in hand: a word in running text, or a run of sentences. A kind may extend `Cursor` for its own.
 *
 * @import { Sentence } from "../kinds/protocol.js"
 * @import { Keys } from "./keys.js"
 * @import { TextView } from "./view.js"
 * @import { Span } from "./words.js"
 */
import { $, h, has, say } from "../dom.js";
import { t, tn } from "../i18n.js";
import { isSecondClick } from "../once.js";
import { firstIndex } from "./sorted.js";

/**
 * Call back on a click, a tap or a drag. Not the click event: it is lost if the text is drawn again meanwhile.
 * @param {TextView} view
 * @param {(up: PointerEvent, draggedFrom?: PointerEvent) => void} tapped
 */
export function onTap(view, tapped) {
  /** @type {PointerEvent | null} */
  let down = null;
  view.root.addEventListener("pointerdown", (event) => (down = event.button === 0 ? event : null));
  view.root.addEventListener("mousedown", (event) => (event.detail > 1 || event.shiftKey) && event.preventDefault());
  view.root.addEventListener("pointerup", (event) => {
    if (down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= 8) tapped(event, down);
    else if (down && !isSecondClick()) tapped(event);
    down = null;
  });
}

/** On its own it stands on a word and has no keys. */
export class Cursor {
  /** Called after every move. */
  onMove = () => {};
  /** What a screen reader hears about the place, after its text. */
  describe = () => "";
  /** @type {Span} */
  #word;

  /** @param {TextView} view */
  constructor(view) {
    this.view = view;
    this.text = view.text;
    this.#word = this.text.wordAfter(0) ?? { start: 0, end: 0 };
  }

  /** All that is in hand. */
  get span() {
    return this.#word;
  }

  /** Where the cursor itself stands. */
  get offset() {
    return this.span.start;
  }

  /** What a note or a link is about: the paragraph, where sentences are not known. @returns {Span} */
  get sentence() {
    const { start, end } = this.view.paragraphAt(this.offset);
    return { start, end };
  }

  /** @param {number} offset */
  moveTo(offset, { reveal = true } = {}) {
    const before = this.span;
    this.#word = this.text.wordAfter(offset) ?? this.text.wordBefore(offset) ?? before;
    this.moved(before, reveal);
  }

  /** Go exactly where the person points. @param {number} offset */
  pointAt(offset) {
    this.moveTo(offset, { reveal: false });
  }

  /** After scrolling away, keys go on from what is on the screen. Returns whether the cursor had to come. */
  fetch() {
    const top = this.view.isInView(this.offset) ? undefined : this.view.topOffset();
    if (top !== undefined) this.moveTo(top);
    return top !== undefined;
  }

  /** @param {Span} before @param {boolean} reveal */
  moved(before, reveal) {
    this.view.refresh(before.start, before.end);
    this.view.refresh(this.span.start, this.span.end);
    if (reveal) this.view.reveal(this.offset);
    this.onMove();
    this.speak();
  }

  speak(start = this.span.start) {
    say(`${this.text.quote(start, this.text.cut(this.span.end).end, 2000)} ${this.describe()}`);
  }
}

export class WordCursor extends Cursor {
  /** The sorted stored offsets of the boundaries, for moving by sentence. @type {() => number[]} */
  boundaries = () => [];
  /** Called after a click has moved the cursor. */
  onPick = () => {};
  /** Whether the move is by a sentence, so that all of it is read aloud. */
  #whole = false;

  /** @param {TextView} view @param {Keys} keys */
  constructor(view, keys) {
    super(view);
    view.decorators.push(() => [{ ...this.span, className: "cursor" }]);
    this.#followPointer();
    /** @type {[string, string, () => Span | null][]} */
    const moves = [
      ["→", t("Next word"), () => this.text.wordAfter(this.span.end)],
      ["←", t("Previous word"), () => this.text.wordBefore(this.span.start)],
      ["↓", t("Next end of a sentence"), () => this.#sentenceEnd(1)],
      ["↑", t("Previous end of a sentence"), () => this.#sentenceEnd(-1)],
    ];
    for (const [key, description, find] of moves) {
      const step = () => {
        const word = this.fetch() ? null : find();
        if (word) this.moveTo(word.start);
      };
      keys.add([key], description, step, { repeats: true });
    }
  }

  get sentence() {
    const ends = this.boundaries();
    return ends.length ? this.text.sentenceAround(this.span, ends) : super.sentence;
  }

  /** @param {1 | -1} direction */
  #sentenceEnd(direction) {
    const ends = this.boundaries().length ? this.boundaries() : this.view.paragraphs.map(({ end }) => end);
    const after = firstIndex(ends, (end) =>
      direction > 0 ? (this.text.wordBefore(end)?.end ?? 0) > this.span.end : end > this.span.start,
    );
    const end = direction > 0 ? (ends[after] ?? this.text.length) : ends[after - 1];
    this.#whole = true;
    return end === undefined ? this.text.wordAfter(0) : this.text.wordBefore(end);
  }

  speak() {
    super.speak((this.#whole ? this.sentence : this.span).start);
    this.#whole = false;
  }

  /** @param {PointerEvent} event */
  #wordUnder({ clientX, clientY }) {
    const offset = this.view.characterAt(clientX, clientY);
    return offset === null ? null : this.text.wordAt(offset);
  }

  #followPointer() {
    const { view } = this;
    onTap(view, (event, dragged) => {
      const word = dragged ? null : this.#wordUnder(event);
      if (!word) return;
      this.moveTo(word.start, { reveal: false });
      this.onPick();
    });
    const hovered = h("div", { className: "hovered", hidden: true });
    $("main").append(hovered);
    const hover = (/** @type {Event} */ event) => {
      const moved = event instanceof PointerEvent && event.type === "pointermove";
      const word = moved && event.pointerType === "mouse" && this.#wordUnder(event);
      const boxes = word ? view.boxes(word.start, word.end) : [];
      const line = boxes.filter((box) => Math.abs(box.top - boxes[0].top) < 4);
      hovered.hidden = !line.length;
      view.scroller.classList.toggle("over-word", line.length > 0);
      if (!line.length) return;
      const { left, top, height } = line[0];
      const box = { left: left - 2, top, height, width: line[line.length - 1].right - left + 4 };
      for (const [name, value] of Object.entries(box)) hovered.style.setProperty(name, `${value}px`);
    };
    for (const type of ["pointermove", "pointerleave", "scroll"]) view.scroller.addEventListener(type, hover);
  }
}

export class SentenceCursor extends Cursor {
  index = 0;
  anchor = 0;

  /**
   * @param {TextView} view
   * @param {Keys} keys
   * @param {Sentence[]} sentences
   */
  constructor(view, keys, sentences) {
    super(view);
    this.sentences = sentences;
    this.usable = [...sentences.keys()].filter((index) => sentences[index][2]);
    if (!this.usable.length) this.usable = [...sentences.keys()];
    this.index = this.anchor = this.usable[0];
    view.paragraphDecorators.push((element, index) => {
      const [first, last] = this.range;
      if (index >= first && index <= last && sentences[index][2]) element.classList.add("selected");
      else if (index === this.index) element.classList.add("pointed");
    });
    onTap(view, (event, dragged) => {
      const at = (/** @type {PointerEvent} */ place) =>
        view.paragraphOf(document.elementFromPoint(place.clientX, place.clientY))?.index;
      const [index, from] = [at(event), dragged ? at(dragged) : undefined];
      if (index === undefined || index === from) return; // a drag inside one sentence selects text to copy
      const extend = event.shiftKey || this.extending;
      this.select(from ?? (extend ? this.anchor : index), index, { reveal: false });
      this.extending = false;
      getSelection()?.removeAllRanges();
    });
    document.querySelector("#extend")?.addEventListener("click", () => (this.extending = !this.extending));
    /** @param {1 | -1} direction @param {boolean} extend */
    const step = (direction, extend) => () => {
      if (this.fetch()) return;
      const after = firstIndex(this.usable, (index) => index > this.index - Number(direction < 0));
      const index = this.usable[after - Number(direction < 0)] ?? this.index;
      this.select(extend ? this.anchor : index, index);
    };
    const repeats = { repeats: true };
    keys.add(["↓", "→"], t("Next sentence"), step(1, false), repeats);
    keys.add(["↑", "←"], t("Previous sentence"), step(-1, false), repeats);
    keys.add(["Shift+↓"], t("Select downwards (or drag, or Shift and click)"), step(1, true), repeats);
    keys.add(["Shift+↑"], t("Select upwards"), step(-1, true), repeats);
  }

  /** Whether the next tap selects up to its sentence: Shift for those without a keyboard. */
  get extending() {
    return has("#extend[aria-pressed=true]");
  }

  set extending(on) {
    if (has("#extend")) $("#extend").ariaPressed = String(on);
  }

  get isInView() {
    const [first, last] = this.range;
    return this.view.shownParagraphs().some(({ index }) => index >= first && index <= last);
  }

  get range() {
    return [Math.min(this.anchor, this.index), Math.max(this.anchor, this.index)];
  }

  /** The indices of the selected sentences that are in scope. */
  get selected() {
    const [first, last] = this.range;
    return this.usable.slice(
      firstIndex(this.usable, (index) => index >= first),
      firstIndex(this.usable, (index) => index > last),
    );
  }

  get offset() {
    return this.sentences[this.index][0];
  }

  get span() {
    return { start: this.sentences[this.range[0]][0], end: this.sentences[this.range[1]][1] };
  }

  get sentence() {
    return { start: this.offset, end: this.sentences[this.index][1] };
  }

  /** @param {number} anchor @param {number} index */
  select(anchor, index, { reveal = true } = {}) {
    const before = this.span;
    Object.assign(this, { anchor, index });
    this.moved(before, reveal);
  }

  /** @param {number} offset */
  pointAt(offset) {
    const { index } = this.view.paragraphAt(offset);
    this.select(index, index, { reveal: false });
  }

  /** To the next sentence in scope. @param {number} offset */
  moveTo(offset, options = {}) {
    const after = firstIndex(this.usable, (at) => this.sentences[at][1] > offset);
    const index = this.usable[Math.min(after, this.usable.length - 1)];
    this.select(index, index, options);
  }

  speak() {
    const count = this.selected.length;
    const text = this.text.quote(this.sentence.start, this.sentence.end, 2000);
    const selected = count > 1 && tn("{count} sentence selected.", "{count} sentences selected.", count);
    say([selected, text, this.describe()].filter(Boolean).join(" "));
  }
}
