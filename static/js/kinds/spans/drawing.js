/**
 * Spans on the text. Each is a line under its words, with its label above their start. All of it lies over
 * the paragraph and takes no room, so no mark moves a word.
 *
 * @import { Shown, TextView } from "../../text/view.js"
 * @import { Labelled } from "./marks.js"
 *
 * @typedef {{title: string, colour: string, look: string}} Style
 * @typedef {{left: number, right: number, top: number, bottom: number}} Box From the paragraph's corner.
 * @typedef {{span: Labelled, style: Style, lane: number, lines: Box[]}} Measured
 */
import { h } from "../../dom.js";
import { overlap, shortestFirst } from "./extents.js";

const [LANE, ALL_LANES] = [3.5, 10]; // pixels under a line
const [NAME_FONT, NAME_GAP, SHORTEST_NAME] = ["600 10.5px system-ui, sans-serif", 7, 24];

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = NAME_FONT;

/** The boxes of a span's pieces, joined line by line. @param {DOMRect[]} boxes @param {DOMRect} corner */
function linesOf(boxes, corner) {
  /** @type {Box[]} */
  const lines = [];
  for (const box of boxes) {
    const [left, right] = [box.left - corner.left, Math.min(box.right - corner.left, corner.width)];
    const [top, bottom, last] = [box.top - corner.top, box.bottom - corner.top, lines.at(-1)];
    if (last && top < last.bottom) [last.left, last.right] = [Math.min(last.left, left), Math.max(last.right, right)];
    else lines.push({ left, right, top, bottom });
  }
  return lines;
}

/** @param {string} className @param {string} colour @param {Record<string, number>} pixels */
function piece(className, colour, pixels) {
  const element = h("span", { className, "--colour": colour });
  for (const [name, value] of Object.entries(pixels)) element.style.setProperty(name, `${value}px`);
  return element;
}

export class Drawing {
  /** The element that shows each span's label. @type {WeakMap<Labelled, HTMLElement>} */
  names = new WeakMap();
  /** @type {WeakMap<EventTarget, Labelled>} */
  named = new WeakMap();

  /**
   * @param {TextView} view
   * @param {(paragraph: Shown) => Labelled[]} spansOn
   * @param {(span: Labelled) => Style} styleOf
   */
  constructor(view, spansOn, styleOf) {
    this.view = view;
    this.spansOn = spansOn;
    this.styleOf = styleOf;
  }

  /** Measures a paragraph that was just set, and returns what draws on it. @param {Shown} paragraph */
  measure(paragraph) {
    const spans = this.spansOn(paragraph).sort(shortestFirst);
    if (!spans.length) return () => {};
    const corner = paragraph.element.getBoundingClientRect();
    /** @type {Measured[]} */
    const measured = [];
    for (const span of spans) {
      // A span runs under all the shorter ones that it meets.
      const lane = measured.reduce((free, one) => (overlap(one.span, span) ? Math.max(free, one.lane + 1) : free), 0);
      const lines = linesOf(this.view.boxes(Math.max(span.start, paragraph.start), span.end), corner);
      if (lines.length) measured.push({ span, style: this.styleOf(span), lane, lines });
    }
    return () =>
      paragraph.element.append(...this.#lines(paragraph, measured), ...this.#names(paragraph, measured, corner));
  }

  /** @param {Shown} paragraph @param {Measured[]} measured */
  #lines(paragraph, measured) {
    const step = Math.min(LANE, ALL_LANES / Math.max(1, ...measured.map(({ lane }) => lane)));
    return measured.toReversed().flatMap(({ span, style, lane, lines }) =>
      lines.map(({ left, right, top, bottom }, at) => {
        const opens = at === 0 && span.start >= paragraph.start ? "opens" : "";
        const closes = at === lines.length - 1 && span.end <= paragraph.end ? "closes" : "";
        const box = { left: left - 1, top, width: right - left + 2, height: bottom - top + 2 + lane * step };
        return piece(`span ${style.look} ${opens} ${closes}`, style.colour, box);
      }),
    );
  }

  /**
   * Labels that start together stand side by side. One that would run into the next is cut short.
   * @param {Shown} paragraph
   * @param {Measured[]} measured
   * @param {DOMRect} corner
   */
  #names(paragraph, measured, corner) {
    const starting = measured.filter(({ span }) => span.start >= paragraph.start);
    starting.sort((one, other) => one.span.start - other.span.start || other.lane - one.lane);
    let taken = { top: -1, right: 0 };
    return starting.map(({ span, style, lines: [line] }, at) => {
      const sameLine = (/** @type {{top: number}} */ other) => Math.abs(other.top - line.top) < 8;
      const left = Math.max(line.left - 1, sameLine(taken) ? taken.right : -1);
      const rest = starting.slice(at + 1, at + 9).filter(({ lines }) => sameLine(lines[0]));
      const stacked = rest.filter(({ lines }) => lines[0].left <= left + SHORTEST_NAME).length;
      const room = ((rest[stacked]?.lines[0].left ?? corner.width + 28) - left) / (stacked + 1);
      const width = Math.min(ruler.measureText(style.title).width + NAME_GAP, Math.max(SHORTEST_NAME, room - 1));
      taken = { top: line.top, right: left + width };
      const name = piece(`span-name ${style.look}`, style.colour, { left, top: line.top, "--width": width });
      name.dataset.title = style.title; // shown by CSS, as text in a paragraph would count for offsets
      this.names.set(span, name);
      this.named.set(name, span);
      return name;
    });
  }
}
