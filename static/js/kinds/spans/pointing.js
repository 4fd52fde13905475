/**
 * Mouse and finger: a tap, a drag over words, and the handles at the ends of what is in hand.
 *
 * @import { Span } from "../../text/words.js"
 * @import { SpanCursor } from "./cursor.js"
 */
import { $, h, has } from "../../dom.js";
import { snapped, trimmed } from "./extents.js";

const DRAG = 4; // pixels
const EDGE = 24; // a drag this near the window's edge scrolls

/** @param {PointerEvent} event */
const isExact = (event) => event.altKey || event.ctrlKey;

export class Pointing {
  #handles = ["start", "end"].map((side) => h("div", { className: `handle ${side}`, hidden: true }));

  /**
   * @param {SpanCursor} cursor
   * @param {(offset: number | null, target: EventTarget | null) => void} tapped
   */
  constructor(cursor, tapped) {
    this.cursor = cursor;
    this.view = cursor.view;
    this.tapped = tapped;
    const { root, scroller } = this.view;
    scroller.append(...this.#handles);
    root.addEventListener("pointerdown", (event) => this.#pressText(event));
    for (const [at, handle] of this.#handles.entries()) {
      handle.addEventListener("pointerdown", (event) => this.#pressHandle(event, at === 0));
    }
    // The selection is our own, since the browser's would be lost whenever a paragraph is drawn again.
    for (const element of [root, ...this.#handles]) {
      element.addEventListener("mousedown", (event) => {
        event.preventDefault();
        scroller.focus({ preventScroll: true });
      });
    }
    document.addEventListener("copy", (event) => {
      if (document.activeElement !== scroller || getSelection()?.toString()) return;
      event.clipboardData?.setData("text/plain", cursor.text.slice(cursor.span.start, cursor.span.end));
      event.preventDefault();
    });
    document.querySelector("#extend")?.addEventListener("click", () => (this.#extending = !this.#extending));
  }

  /** Whether the next tap selects up to its word: Shift for those without a keyboard. */
  get #extending() {
    return has("#extend[aria-pressed=true]");
  }

  set #extending(on) {
    if (has("#extend")) $("#extend").ariaPressed = String(on);
  }

  /**
   * The character under a point, or else the empty span at the nearest place between two.
   * @param {number} x
   * @param {number} y
   * @param {boolean} exact
   */
  #under(x, y, exact) {
    const character = exact ? null : this.view.characterAt(x, y);
    const start = character ?? this.view.caretAt(x, y);
    return start === null ? null : { start, end: start + Number(character !== null) };
  }

  /** @param {Span} one @param {Span} other @param {boolean} exact */
  #between(one, other, exact) {
    const covered = { start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) };
    const span = (exact ? trimmed : snapped)(this.cursor.text, covered);
    return span.start < span.end ? span : null;
  }

  /**
   * Follow a pointer until it is lifted.
   * @param {PointerEvent} down
   * @param {(event: PointerEvent) => void} dragged
   * @param {(wasDragged: boolean, lifted: boolean) => void} done
   */
  #follow(down, dragged, done) {
    const [{ scroller }, listening] = [this.view, new AbortController()];
    let wasDragged = false;
    /** @param {PointerEvent} event */
    const listen = (event) => {
      if (event.pointerId !== down.pointerId) return;
      if (event.type !== "pointermove") {
        listening.abort();
        scroller.classList.remove("dragging");
        return done(wasDragged, event.type === "pointerup");
      }
      wasDragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= DRAG;
      if (!wasDragged) return;
      scroller.classList.add("dragging");
      const { top, bottom } = scroller.getBoundingClientRect();
      scroller.scrollTop += Math.max(0, event.clientY - bottom + EDGE) - Math.max(0, top + EDGE - event.clientY);
      dragged(event);
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      addEventListener(type, listen, { signal: listening.signal });
    }
  }

  /** @param {PointerEvent} down */
  #pressText(down) {
    if (down.button !== 0) return;
    const [{ cursor }, finger, exact] = [this, down.pointerType === "touch", isExact(down)];
    const [anchor, { target }] = [this.#under(down.clientX, down.clientY, exact), down];
    const character = this.view.characterAt(down.clientX, down.clientY);
    /** @param {PointerEvent} event */
    const dragged = (event) => {
      const here = !finger && this.#under(event.clientX, event.clientY, isExact(event));
      const span = anchor && here && this.#between(anchor, here, isExact(event));
      if (here && span) cursor.place(Math.min(here.start, span.end - 1), span, null);
    };
    this.#follow(down, dragged, (wasDragged, lifted) => {
      if (!lifted || (wasDragged && !finger)) return;
      if (anchor && (down.shiftKey || this.#extending)) {
        this.#extending = false;
        return cursor.place(anchor.start, this.#between(cursor.span, anchor, exact), null);
      }
      this.tapped(character, target);
      // A finger cannot drag over the text, which scrolls, so a word gets handles.
      if (finger && character !== null && !cursor.held) {
        cursor.place(cursor.offset, snapped(cursor.text, cursor.span), null);
      }
    });
  }

  /** @param {PointerEvent} down @param {boolean} isStart */
  #pressHandle(down, isStart) {
    const { cursor } = this;
    const [{ start, end }, { held }] = [cursor.span, cursor];
    const [box] = isStart ? this.view.boxes(start, start + 1) : this.view.boxes(end - 1, end);
    if (down.button !== 0 || !box) return;
    const below = down.clientY - (box.top + box.height / 2);
    /** @param {PointerEvent} event */
    const dragged = (event) => {
      const here = this.#under(event.clientX, event.clientY - below, isExact(event));
      if (!here || (isStart ? here.start >= end : here.end <= start)) return;
      const fixed = isStart ? end : start;
      const span = this.#between({ start: fixed, end: fixed }, here, isExact(event));
      if (span) cursor.place(Math.min(here.start, span.end - 1), isStart ? { ...span, end } : { ...span, start }, held);
    };
    this.#follow(down, dragged, (_, lifted) => {
      const { selection } = cursor;
      if (!held || !selection) return;
      cursor.place(cursor.offset, null, held);
      if (lifted) cursor.resize?.(selection);
    });
  }

  /** Measures, and returns what moves the handles: all measuring comes first, so that the page is laid out once. */
  measure() {
    const { selection, held, resize, span } = this.cursor;
    const { scroller } = this.view;
    const frame = scroller.getBoundingClientRect();
    const boxes = [span.start, span.end - 1].map((at) =>
      selection || (held && resize) ? this.view.boxes(at, at + 1)[0] : undefined,
    );
    const [left, top] = [frame.left - scroller.scrollLeft, frame.top - scroller.scrollTop];
    return () => {
      for (const [at, box] of boxes.entries()) {
        this.#handles[at].hidden = !box;
        if (box) this.#handles[at].style.translate = `${(at ? box.right : box.left) - left}px ${box.bottom - top}px`;
      }
    };
  }
}
