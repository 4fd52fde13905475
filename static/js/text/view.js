/**
 * The text on the screen. All of it is in the page as plain paragraphs, which the browser lays out only
 * near the window; only those paragraphs get spans for what is drawn on them. So nothing here costs more
 * in a long document than in a short one.
 *
 * @import { Paragraph } from "./layout.js"
 * @import { Span, Text } from "./words.js"
 * @typedef {Span & {className: string}} Decoration
 * @typedef {Paragraph & {index: number, element: HTMLElement}} Shown
 */
import { h } from "../dom.js";
import { firstIndex } from "./sorted.js";

const BLOCK_CHARACTERS = 2500;

export class TextView {
  /** Each gives what to draw between two offsets. @type {((start: number, end: number) => Decoration[])[]} */
  decorators = [];
  /** Each may add classes and children to a paragraph. @type {((element: HTMLElement, index: number) => void)[]} */
  paragraphDecorators = [];
  /** @type {Shown[]} */
  paragraphs = [];
  /** @type {Set<number>} */
  breaks = new Set();
  /** @type {Map<Element, Shown[]>} */
  #blocks = new Map();
  /** The blocks near the window. @type {Set<Element>} */
  #live = new Set();
  #settling = 0;

  /**
   * @param {HTMLElement} scroller
   * @param {HTMLElement} root
   * @param {Text} text
   */
  constructor(scroller, root, text) {
    this.scroller = scroller;
    this.root = root;
    this.text = text;
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) this.#setLive(target, isIntersecting);
      },
      { root: scroller, rootMargin: "100% 0px" },
    );
  }

  /**
   * Set the text as these paragraphs. Inside one, a line break shows only if `breaks` holds its offset.
   * @param {Paragraph[]} paragraphs
   * @param {Set<number>} breaks
   */
  layOut(paragraphs, breaks = new Set()) {
    this.observer.disconnect();
    this.#blocks.clear();
    this.#live.clear();
    this.breaks = breaks;
    this.paragraphs = paragraphs.map((paragraph, index) => ({
      ...paragraph,
      index,
      element: document.createElement("p"),
    }));
    const page = document.createDocumentFragment();
    /** @type {Shown[]} */
    let group = [];
    for (const paragraph of this.paragraphs) {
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

  /** @param {Element | null} block @param {boolean} live */
  #setLive(block, live) {
    if (!block || live === this.#live.has(block) || !this.#blocks.has(block)) return;
    if (live) this.#live.add(block);
    else this.#live.delete(block);
    for (const paragraph of this.#blocks.get(block) ?? []) live ? this.#paint(paragraph) : this.#paintPlain(paragraph);
  }

  /** @param {number} start @param {number} end */
  #shown(start, end) {
    const text = this.text.slice(start, end);
    const unit = this.text.unit(start);
    return text.replace(/\n/g, (_, at) => (this.breaks.has(this.text.offset(unit + at)) ? "\n" : " "));
  }

  /** @param {Shown} paragraph */
  #paintPlain({ element, start, end, className }) {
    element.className = className;
    element.textContent = this.#shown(start, end);
  }

  /** @param {Shown} paragraph */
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
      for (const paragraph of this.#blocks.get(block) ?? []) {
        if (paragraph.start <= end && paragraph.end >= start) this.#paint(paragraph);
      }
    }
  }

  /** @param {number} offset */
  paragraphAt(offset) {
    return this.paragraphs[
      Math.min(
        firstIndex(this.paragraphs, ({ end }) => end > offset),
        this.paragraphs.length - 1,
      )
    ];
  }

  /** The paragraph that holds a node, if any does. @param {Node | null} node */
  paragraphOf(node) {
    const element = (node instanceof Element ? node : node?.parentElement)?.closest("p");
    const block = element?.parentElement;
    return block ? this.#blocks.get(block)?.find((paragraph) => paragraph.element === element) : undefined;
  }

  /**
   * The boxes on the screen of a span, as far as it lies in its first paragraph.
   * @param {number} start
   * @param {number} end
   */
  boxes(start, end) {
    const paragraph = this.paragraphAt(start);
    /** @param {number} offset @returns {[Node, number]} */
    const locate = (offset) => {
      const clamped = Math.max(paragraph.start, Math.min(offset, paragraph.end));
      let units = this.text.unit(clamped) - this.text.unit(paragraph.start);
      const walker = document.createTreeWalker(paragraph.element, NodeFilter.SHOW_TEXT);
      const length = () => walker.currentNode.nodeValue?.length ?? 0;
      while (walker.nextNode() && units > length()) units -= length();
      return [walker.currentNode, units];
    };
    const range = document.createRange();
    range.setStart(...locate(start));
    range.setEnd(...locate(end));
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  /**
   * The offset of a point of the DOM, if it lies in the text.
   * @param {Node} node
   * @param {number} index
   */
  #offsetIn(node, index) {
    const paragraph = this.paragraphOf(node);
    if (!paragraph) return undefined;
    const before = document.createRange();
    before.setStart(paragraph.element, 0);
    before.setEnd(node, index);
    return Math.min(this.text.offset(this.text.unit(paragraph.start) + before.toString().length), paragraph.end);
  }

  /** What is selected in the text with the browser's own selection. @returns {Span | undefined} */
  selection() {
    const selection = getSelection();
    if (!selection || selection.isCollapsed) return undefined;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const start = this.#offsetIn(startContainer, startOffset);
    return start === undefined
      ? undefined
      : { start, end: this.#offsetIn(endContainer, endOffset) ?? this.paragraphAt(start).end };
  }

  /**
   * The offset at which a caret would stand for a point of the window, or null outside the paragraphs.
   * @param {number} x
   * @param {number} y
   */
  caretAt(x, y) {
    return this.#caret(x, y)?.offset ?? null;
  }

  /** @param {number} x @param {number} y */
  #caret(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y) ?? document.caretRangeFromPoint?.(x, y);
    if (!caret) return null;
    const [node, index] =
      caret instanceof Range ? [caret.startContainer, caret.startOffset] : [caret.offsetNode, caret.offset];
    const [paragraph, offset] = [this.paragraphOf(node), this.#offsetIn(node, index)];
    return paragraph && offset !== undefined ? { paragraph, offset } : null;
  }

  /**
   * The offset of the character under a point of the window, or null if the point is beside the text.
   * @param {number} x
   * @param {number} y
   */
  characterAt(x, y) {
    const caret = this.#caret(x, y);
    if (!caret) return null;
    const { paragraph, offset } = caret;
    // The caret stands before or after the character. A finger may also land a little beside it.
    /** @param {number} at @param {number} slack */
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

  /** Scroll an offset into view if it is not well inside it. @param {number} offset */
  reveal(offset, attempts = 3) {
    const { element } = this.paragraphAt(offset);
    this.#setLive(element.parentElement, true);
    const box = this.boxes(offset, offset + 1)[0] ?? element.getBoundingClientRect();
    const frame = this.scroller.getBoundingClientRect();
    const margin = Math.min(80, frame.height / 5);
    cancelAnimationFrame(this.#settling);
    if (box.top < frame.top + margin || box.bottom > frame.bottom - margin) {
      this.scroller.scrollTop += box.top - frame.top - frame.height * 0.35;
    } else if (attempts === 3) {
      return;
    }
    // The blocks that now come into view swap their estimated heights for real ones.
    if (attempts) this.#settling = requestAnimationFrame(() => this.reveal(offset, attempts - 1));
  }

  /** The paragraphs that are at least partly in the window, in order. */
  shownParagraphs() {
    const frame = this.scroller.getBoundingClientRect();
    const near = [...this.#live].flatMap((block) => this.#blocks.get(block) ?? []).sort((a, b) => a.start - b.start);
    return near.filter(({ element }) => {
      const box = element.getBoundingClientRect();
      return box.bottom > frame.top && box.top < frame.bottom;
    });
  }

  /** The start of the first paragraph that begins in the window, or of the one that fills it. */
  topOffset() {
    const [{ top }, shown] = [this.scroller.getBoundingClientRect(), this.shownParagraphs()];
    return (shown.find(({ element }) => element.getBoundingClientRect().top >= top) ?? shown.at(0))?.start;
  }

  /** @param {number} offset */
  isInView(offset) {
    const frame = this.scroller.getBoundingClientRect();
    const block = this.paragraphAt(offset).element.parentElement;
    if (!block || !this.#live.has(block)) return false;
    return this.boxes(offset, offset + 1).some((box) => box.bottom > frame.top && box.top < frame.bottom);
  }
}
