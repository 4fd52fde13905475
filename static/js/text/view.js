/**
 * The text on the screen. All of it is in the page as plain paragraphs, which the browser lays out only
 * near the window; only those paragraphs get spans for what is drawn on them. So nothing here costs more
 * in a long document than in a short one.
 *
 * @typedef {{start: number, end: number, className: string}} Decoration
 */
import { h } from "../dom.js";
import { firstIndex } from "./sorted.js";

const BLOCK_CHARACTERS = 2500;

export class TextView {
  /** Each gives what to draw between two offsets. @type {((start: number, end: number) => Decoration[])[]} */
  decorators = [];
  /** Each may add classes and children to a paragraph. @type {((element: HTMLElement, index: number) => void)[]} */
  paragraphDecorators = [];
  #blocks = new Map(); // element -> its paragraphs
  #live = new Set();

  constructor(scroller, root, text) {
    Object.assign(this, { scroller, root, text, paragraphs: [] });
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) this.#setLive(target, isIntersecting);
      },
      { root: scroller, rootMargin: "100% 0px" },
    );
  }

  /** Set the text as these paragraphs. Inside one, a line break shows only if `breaks` holds its offset. */
  layOut(paragraphs, breaks = new Set()) {
    this.observer.disconnect();
    this.#blocks.clear();
    this.#live.clear();
    this.breaks = breaks;
    this.paragraphs = paragraphs.map((paragraph, index) => ({ ...paragraph, index }));
    const page = document.createDocumentFragment();
    let group = [];
    for (const paragraph of this.paragraphs) {
      paragraph.element = document.createElement("p");
      this.#paintPlain(paragraph);
      group.push(paragraph);
      if (paragraph.end - group[0].start < BLOCK_CHARACTERS && paragraph !== this.paragraphs.at(-1)) continue;
      const block = h("div", { className: "block" }, ...group.map(({ element }) => element));
      const lines = group.reduce((sum, { start, end }) => sum + Math.ceil((end - start) / 70) + 0.25, 0);
      block.style.containIntrinsicBlockSize = `auto ${Math.round(lines * 1.75)}em`;
      this.#blocks.set(block, group);
      page.append(block);
      group = [];
    }
    this.root.replaceChildren(page);
    for (const block of this.#blocks.keys()) this.observer.observe(block);
  }

  #setLive(block, live) {
    if (live === this.#live.has(block) || !this.#blocks.has(block)) return;
    if (live) this.#live.add(block);
    else this.#live.delete(block);
    for (const paragraph of this.#blocks.get(block)) live ? this.#paint(paragraph) : this.#paintPlain(paragraph);
  }

  #shown(start, end) {
    const text = this.text.slice(start, end);
    const unit = this.text.unit(start);
    return text.replace(/\n/g, (_, at) => (this.breaks.has(this.text.offset(unit + at)) ? "\n" : " "));
  }

  #paintPlain({ element, start, end, className }) {
    element.className = className;
    element.textContent = this.#shown(start, end);
  }

  #paint({ element, start, end, className, index }) {
    const drawn = this.decorators.flatMap((decorator) => decorator(start, end));
    const edges = [...new Set([start, end, ...drawn.flatMap((one) => [one.start, one.end])])]
      .filter((edge) => edge >= start && edge <= end)
      .sort((a, b) => a - b);
    const classes = edges.map(() => "");
    for (const one of drawn) {
      for (let at = firstIndex(edges, (edge) => edge >= one.start); edges[at] < one.end; at++) {
        classes[at] += ` ${one.className}`;
      }
    }
    const pieces = edges.slice(1).map((edge, at) => {
      const text = this.#shown(edges[at], edge);
      return classes[at] ? h("span", { className: classes[at].trim() }, text) : text;
    });
    element.className = className;
    element.replaceChildren(...pieces);
    for (const decorate of this.paragraphDecorators) decorate(element, index);
  }

  /** Draw again what is near the window between two offsets; without any, all of it. */
  refresh(start = 0, end = Infinity) {
    for (const block of this.#live) {
      for (const paragraph of this.#blocks.get(block)) {
        if (paragraph.start <= end && paragraph.end >= start) this.#paint(paragraph);
      }
    }
  }

  paragraphAt(offset) {
    return this.paragraphs[firstIndex(this.paragraphs, ({ end }) => end > offset)] ?? this.paragraphs.at(-1);
  }

  /** The paragraph that holds a node, if any does. */
  paragraphOf(node) {
    const element = (node instanceof Element ? node : node?.parentElement)?.closest("p");
    return this.#blocks.get(element?.parentElement)?.find((paragraph) => paragraph.element === element);
  }

  /** The boxes on the screen of a span, as far as it lies in its first paragraph. */
  boxes(start, end) {
    const paragraph = this.paragraphAt(start);
    const locate = (offset) => {
      const clamped = Math.max(paragraph.start, Math.min(offset, paragraph.end));
      let units = this.text.unit(clamped) - this.text.unit(paragraph.start);
      const walker = document.createTreeWalker(paragraph.element, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && units > walker.currentNode.length) units -= walker.currentNode.length;
      return [walker.currentNode, units];
    };
    const range = document.createRange();
    range.setStart(...locate(start));
    range.setEnd(...locate(end));
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  /** The offset of the character under a point of the window, or null if the point is beside the text. */
  characterAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
    const node = caret?.offsetNode ?? caret?.startContainer;
    const paragraph = this.paragraphOf(node);
    if (!paragraph) return null;
    const before = document.createRange();
    before.setStart(paragraph.element, 0);
    before.setEnd(node, caret.offset ?? caret.startOffset);
    const offset = this.text.offset(this.text.unit(paragraph.start) + before.toString().length);
    // The caret stands before or after the character. A finger may also land a little beside it.
    const near = (at, slack) =>
      at >= paragraph.start &&
      at < paragraph.end &&
      /\S/.test(this.text.shadow[at]) &&
      this.boxes(at, at + 1).some(
        (box) => x >= box.left - slack && x <= box.right + slack && y >= box.top - 6 && y <= box.bottom + 6,
      );
    for (const slack of [0, 8]) for (const at of [offset - 1, offset]) if (near(at, slack)) return at;
    return null;
  }

  /** Scroll an offset into view if it is not well inside it. */
  reveal(offset, attempts = 3) {
    const { element } = this.paragraphAt(offset);
    this.#setLive(element.parentElement, true);
    const box = this.boxes(offset, offset + 1)[0] ?? element.getBoundingClientRect();
    const frame = this.scroller.getBoundingClientRect();
    const margin = Math.min(80, frame.height / 5);
    cancelAnimationFrame(this.settling);
    if (box.top < frame.top + margin || box.bottom > frame.bottom - margin) {
      this.scroller.scrollTop += box.top - frame.top - frame.height * 0.35;
    } else if (attempts === 3) {
      return;
    }
    // The blocks that now come into view swap their estimated heights for real ones.
    if (attempts) this.settling = requestAnimationFrame(() => this.reveal(offset, attempts - 1));
  }

  /** The paragraphs that are at least partly in the window, in order. */
  shownParagraphs() {
    const frame = this.scroller.getBoundingClientRect();
    const near = [...this.#live].flatMap((block) => this.#blocks.get(block)).sort((a, b) => a.start - b.start);
    return near.filter(({ element }) => {
      const box = element.getBoundingClientRect();
      return box.bottom > frame.top && box.top < frame.bottom;
    });
  }

  /** The start of the first paragraph that begins in the window, or of the one that fills it. */
  topOffset() {
    const [{ top }, shown] = [this.scroller.getBoundingClientRect(), this.shownParagraphs()];
    return (shown.find(({ element }) => element.getBoundingClientRect().top >= top) ?? shown[0])?.start;
  }

  isInView(offset) {
    const frame = this.scroller.getBoundingClientRect();
    if (!this.#live.has(this.paragraphAt(offset).element.parentElement)) return false;
    return this.boxes(offset, offset + 1).some((box) => box.bottom > frame.top && box.top < frame.bottom);
  }
}
