/** The place in hand: a word where boundaries are marked, a run of sentences where labels are. */
import { $, h, say } from "../dom.js";
import { t, tn } from "../i18n.js";
import { firstIndex } from "./sorted.js";

/** Call back on a click or tap. Not the click event: it is lost if the text is drawn again meanwhile. */
function onTap(view, tapped) {
  let down;
  view.root.addEventListener("pointerdown", (event) => (down = event.button === 0 ? event : null));
  view.root.addEventListener("mousedown", (event) => (event.detail > 1 || event.shiftKey) && event.preventDefault());
  view.root.addEventListener("pointerup", (event) => {
    if (down && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 8) tapped(event, false);
    else if (down) tapped(event, down);
    down = null;
  });
}

class Cursor {
  /** Called after every move. */
  onMove = () => {};
  /** What a screen reader hears about the place, after its text. */
  describe = () => "";

  constructor(view) {
    this.view = view;
    this.text = view.text;
  }

  /** After scrolling away, keys go on from what is on the screen. Returns whether the cursor had to come. */
  fetch() {
    const top = this.view.isInView(this.offset) ? undefined : this.view.topOffset();
    if (top !== undefined) this.moveTo(top);
    return top !== undefined;
  }

  moved(before, reveal) {
    if (before) this.view.refresh(before.start, before.end);
    this.view.refresh(this.span.start, this.span.end);
    if (reveal) this.view.reveal(this.offset);
    this.onMove();
    this.speak();
  }
}

export class WordCursor extends Cursor {
  /** The sorted stored offsets of the boundaries, for moving by sentence. */
  boundaries = () => [];
  /** Called after a click has moved the cursor. */
  onPick = () => {};

  constructor(view, keys) {
    super(view);
    this.span = this.text.wordAfter(0);
    view.decorators.push(() => [{ ...this.span, className: "cursor" }]);
    this.#followPointer();
    const step = (find) => () => {
      const word = this.fetch() ? null : find();
      if (word) this.moveTo(word.start);
    };
    const repeats = { repeats: true };
    keys.add(
      ["→"],
      t("Next word"),
      step(() => this.text.wordAfter(this.span.end)),
      repeats,
    );
    keys.add(
      ["←"],
      t("Previous word"),
      step(() => this.text.wordBefore(this.span.start)),
      repeats,
    );
    keys.add(
      ["↓"],
      t("Next end of a sentence"),
      step(() => this.#sentenceEnd(1)),
      repeats,
    );
    keys.add(
      ["↑"],
      t("Previous end of a sentence"),
      step(() => this.#sentenceEnd(-1)),
      repeats,
    );
  }

  get offset() {
    return this.span.start;
  }

  get sentence() {
    const ends = this.boundaries();
    if (ends.length) return this.text.sentenceAround(this.span, ends);
    const { start, end } = this.view.paragraphAt(this.offset);
    return { start, end };
  }

  #sentenceEnd(direction) {
    const ends = this.boundaries().length ? this.boundaries() : this.view.paragraphs.map(({ end }) => end);
    const after = firstIndex(ends, (end) =>
      direction > 0 ? this.text.wordBefore(end)?.end > this.span.end : end > this.span.start,
    );
    const end = direction > 0 ? (ends[after] ?? this.text.length) : ends[after - 1];
    this.whole = true;
    return end === undefined ? this.text.wordAfter(0) : this.text.wordBefore(end);
  }

  moveTo(offset, { reveal = true } = {}) {
    const before = this.span;
    this.span = this.text.wordAfter(offset) ?? this.text.wordBefore(offset);
    this.moved(before, reveal);
  }

  speak() {
    const { start } = this.whole ? this.sentence : this.span;
    this.whole = false;
    say(`${this.text.quote(start, this.text.cut(this.span.end).end, 2000)} ${this.describe()}`);
  }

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
    const hover = (event) => {
      const word = event.type === "pointermove" && event.pointerType === "mouse" && this.#wordUnder(event);
      const boxes = word ? view.boxes(word.start, word.end) : [];
      const line = boxes.filter((box) => Math.abs(box.top - boxes[0].top) < 4);
      hovered.hidden = !line.length;
      view.scroller.classList.toggle("over-word", line.length > 0);
      if (!line.length) return;
      const { left, top, height } = line[0];
      const box = { left: left - 2, top, height, width: line.at(-1).right - left + 4 };
      for (const [name, value] of Object.entries(box)) hovered.style[name] = `${value}px`;
    };
    for (const type of ["pointermove", "pointerleave", "scroll"]) view.scroller.addEventListener(type, hover);
  }
}

export class SentenceCursor extends Cursor {
  index = 0;
  anchor = 0;

  /** @param {[number, number, boolean][]} sentences start, end, in scope */
  constructor(view, keys, sentences) {
    super(view);
    this.sentences = sentences;
    this.usable = [...sentences.keys()].filter((index) => sentences[index][2]);
    if (!this.usable.length) this.usable = [...sentences.keys()];
    this.index = this.anchor = this.usable[0];
    view.paragraphDecorators.push((element, index) => {
      const [first, last] = this.range;
      if (index >= first && index <= last && sentences[index][2]) element.classList.add("selected");
    });
    onTap(view, (event, dragged) => {
      const at = (place) => view.paragraphOf(document.elementFromPoint(place.clientX, place.clientY))?.index;
      const [index, from] = [at(event), dragged ? at(dragged) : undefined];
      if (index === undefined || index === from) return; // a drag inside one sentence selects text to copy
      const extend = event.shiftKey || this.extending;
      if (from === undefined && !extend && !sentences[index][2]) return;
      this.select(from ?? (extend ? this.anchor : index), index, { reveal: false });
      this.extending = false;
      getSelection().removeAllRanges();
    });
    $("#extend")?.addEventListener("click", () => (this.extending = !this.extending));
    const step = (direction, extend) => () => {
      if (this.fetch()) return;
      const after = firstIndex(this.usable, (index) => index > this.index - (direction < 0));
      const index = this.usable[after - (direction < 0)] ?? this.index;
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
    return $("#extend")?.ariaPressed === "true";
  }

  set extending(on) {
    if ($("#extend")) $("#extend").ariaPressed = String(on);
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

  select(anchor, index, { reveal = true } = {}) {
    const before = this.span;
    Object.assign(this, { anchor, index });
    this.moved(before, reveal);
  }

  moveTo(offset, options) {
    const index = this.usable[firstIndex(this.usable, (at) => this.sentences[at][1] > offset)] ?? this.usable.at(-1);
    this.select(index, index, options);
  }

  speak() {
    const count = this.selected.length;
    const text = this.text.quote(this.sentence.start, this.sentence.end, 2000);
    const selected = count > 1 && tn("{count} sentence selected.", "{count} sentences selected.", count);
    say([selected, text, this.describe()].filter(Boolean).join(" "));
  }
}
