/**
 * What the pages for spans share: the marks on the text, and taking one of them in hand.
 *
 * @import { Span } from "../../text/words.js"
 * @import { Label, Mark, Marked, Page, PageData } from "../protocol.js"
 * @import { Labelled, Link } from "./marks.js"
 */
import { has, hint } from "../../dom.js";
import { t, tn } from "../../i18n.js";
import { Workspace } from "../../text/workspace.js";
import { Arrows } from "./arrows.js";
import { SpanCursor } from "./cursor.js";
import { Drawing } from "./drawing.js";
import { inTextOrder, overlap, shortestFirst } from "./extents.js";
import { LinkList } from "./link_list.js";
import { SpanMarks } from "./marks.js";
import { Pointing } from "./pointing.js";

const LONG = 120; // characters, beyond which a span's tint is lighter

/** @param {Mark} mark @returns {Marked} */
export const fromTheWire = ([start, end, label, detail]) => ({ start, end, label, detail });

/** @implements {Page} */
export class SpanPage {
  /** Called after a tap has taken a span. Returns whether that has used the tap up. */
  onTap = (/** @type {Labelled[]} */ _spans) => false;
  /** Called whenever the marks or the place in hand may have changed. @type {(() => void)[]} */
  listeners = [];
  /** Spans that are drawn without being marks. @type {Labelled[]} */
  ghosts = [];
  /** @type {Link | null} */
  #link = null;
  /** The paragraphs to draw on. @type {Set<number>} */
  #waiting = new Set();
  #due = false;
  /** The spans that have a link, while drawing. @type {Set<Labelled>} */
  #linked = new Set();

  /** @param {PageData} data */
  constructor(data) {
    this.workspace = new Workspace(data, (view, keys) => new SpanCursor(view, keys));
    const { view, cursor, text, strip } = this.workspace;
    this.cursor = cursor;
    this.text = text;
    this.labels = data.labels.filter(({ role }) => !role);
    this.linkLabels = data.labels.filter(({ role }) => role);
    this.byId = new Map(data.labels.map((label) => [label.id, label]));
    this.marks = new SpanMarks(text);
    this.drawing = new Drawing(
      view,
      (paragraph) => [...this.shownOn(paragraph), ...this.ghosts.filter((one) => overlap(one, paragraph))],
      (span) => this.#styleOf(span),
    );
    this.arrows = new Arrows(view);
    this.list = has("#links") && this.linkLabels.length ? new LinkList(this) : null;
    this.pointing = new Pointing(cursor, (offset, target) => this.#tapped(offset, target));
    view.root.classList.add("spans");
    view.root.classList.toggle("with-links", this.linkLabels.length > 0);
    view.paragraphDecorators.push((_, index) => this.#drawSoon(index));
    this.#followSize();
    this.workspace.onArrival = (offset) => {
      const span = this.shownOn({ start: offset, end: offset + 1 }).find(({ start }) => start === offset);
      if (span) this.take(span, offset, false);
    };
    cursor.describe = () => this.describeHand();
    strip.layers.push(() =>
      this.labels.map(({ id, colour }) => {
        const spans = this.marks.spans.filter((span) => span.label === id && this.isShown(span));
        return { colour, side: "left", places: spans.map(({ start, end }) => [start, end]) };
      }),
    );
    this.#addKeys();
  }

  #addKeys() {
    const { keys } = this.workspace;
    keys.add([",", "."], t("Take the previous or next span in hand"), (key) => this.#step(key === "." ? 1 : -1), {
      repeats: true,
    });
    keys.add(["Enter"], t("Take the spans on this word in hand, one after the other (or click)"), () => {
      const { link, cursor } = this;
      if (link) this.takeLink(link, cursor.held === link.source ? link.target : link.source);
      else this.#takeNextOf(this.shownOn(cursor.word), cursor.offset);
    });
    if (!this.linkLabels.length) return;
    keys.add(["Shift+l"], t("Take the span's links in hand; Enter jumps to the other end"), () => {
      const held = this.cursor.held ?? this.spanHere;
      const links = held ? this.marks.linksOn(held).filter((link) => this.isShown(link)) : [];
      if (!held || !links.length) return hint(t("There is no link here."));
      this.takeLink(links[(this.link ? links.indexOf(this.link) + 1 : 0) % links.length], held);
    });
  }

  /** Lines break elsewhere in another width. And blocks that come into view change the height above an arrow. */
  #followSize() {
    const { view } = this.workspace;
    let known = 0;
    const observer = new ResizeObserver(() => {
      const width = view.root.clientWidth;
      if (known && width !== known) view.refresh();
      known = width;
      this.#drawSoon();
    });
    for (const element of [view.root, view.scroller]) observer.observe(element);
  }

  /** The link in hand. It is, for as long as one of its ends is. */
  get link() {
    const { held } = this.cursor;
    if (held !== this.#link?.source && held !== this.#link?.target) this.#link = null;
    return this.#link;
  }

  /** The span in hand, or else the shortest on the cursor's word. */
  get spanHere() {
    const { held, selection, word } = this.cursor;
    return held ?? (selection ? undefined : this.shownOn(word).sort(shortestFirst).at(0));
  }

  get position() {
    return this.cursor.span.start;
  }

  /** @param {Marked} marked */
  positionOf({ start }) {
    return start;
  }

  /** @param {number} position */
  goTo(position) {
    const starts = (/** @type {Span} */ { start }) => start === position;
    const [span, ghost] = [this.shownOn({ start: position, end: position + 1 }).find(starts), this.ghosts.find(starts)];
    if (ghost) this.cursor.place(position, { start: ghost.start, end: ghost.end }, null, true);
    else if (span) this.take(span);
    else this.cursor.moveTo(position);
  }

  /** @param {Labelled | Link} _mark */
  isShown(_mark) {
    return true;
  }

  /** @param {Span} stretch */
  shownOn(stretch) {
    return this.marks.on(stretch).filter((span) => this.isShown(span));
  }

  /** @param {Labelled | Link} mark @returns {Label} */
  labelOf({ label }) {
    return this.byId.get(label) ?? { id: label, title: t("a removed label"), colour: "#888888" };
  }

  /** @param {Span} span */
  quote({ start, end }, limit = 80) {
    return this.text.quote(start, end, limit);
  }

  /** @param {Labelled | Link} mark */
  inWords(mark) {
    const { title } = this.labelOf(mark);
    if (!("source" in mark)) return `${title}: ${this.quote(mark)}`;
    return `${this.quote(mark.source, 50)} → ${title} → ${this.quote(mark.target, 50)}`;
  }

  describeHand() {
    const { link, cursor } = this;
    if (link) return this.inWords(link);
    if (cursor.selection) return t("Selected.");
    const spans = cursor.held ? [cursor.held] : this.shownOn(cursor.word);
    const links = cursor.held ? this.marks.linksOn(cursor.held).filter((one) => this.isShown(one)).length : 0;
    const parts = spans.map((span) => [this.labelOf(span).title, span.note].filter(Boolean).join(" "));
    if (links) parts.push(tn("{count} link", "{count} links", links));
    return parts.length ? `${parts.join(", ")}.` : "";
  }

  /** @param {Labelled} span */
  take(span, offset = span.start, reveal = true) {
    this.#link = null;
    this.cursor.place(offset, null, span, reveal);
  }

  /** @param {Link} link @param {Labelled} end */
  takeLink(link, end, reveal = true) {
    this.#link = link;
    this.cursor.place(end.start, null, end, reveal);
  }

  /** After the marks have changed: what was in hand stays there, if it is still a mark. */
  keepInHand() {
    const [{ cursor, marks }, { link }] = [this, this];
    cursor.held = (cursor.held && marks.equal(cursor.held)) ?? null;
    this.#link = (link && marks.equalLink(link)) ?? null;
    this.#drawSoon();
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    this.cursor.fetch();
    const spans = this.marks.spans.filter((span) => this.isShown(span)).sort(inTextOrder);
    const { held, offset } = this.cursor;
    const following = spans.filter(({ start }) => start < offset).length;
    const next = held ? spans.indexOf(held) + direction : following - Number(direction < 0);
    if (spans.length) this.take(spans[(next + spans.length) % spans.length]);
    else hint(t("There is no span yet."));
  }

  /** From the shortest to the longest, and then the bare word. @param {Labelled[]} spans @param {number} offset */
  #takeNextOf(spans, offset) {
    const { held, word } = this.cursor;
    const again = held && word.start === this.text.wordAfter(offset)?.start;
    const next = spans.sort(shortestFirst)[again ? spans.indexOf(held) + 1 : 0];
    if (next) this.take(next, offset, false);
    else this.cursor.moveTo(offset, { reveal: false });
  }

  /** @param {number | null} offset @param {EventTarget | null} target */
  #tapped(offset, target) {
    const named = target && this.drawing.named.get(target);
    if (named && this.ghosts.includes(named)) return this.goTo(named.start);
    if (named) return this.onTap([named]) || this.take(named, named.start, false);
    if (offset === null) return this.cursor.moveTo(this.cursor.offset, { reveal: false });
    const [spans, word] = [this.shownOn({ start: offset, end: offset + 1 }), this.text.wordAt(offset)];
    if (!this.onTap(spans.sort(shortestFirst))) this.#takeNextOf(spans, word?.start ?? offset);
  }

  /** @param {Labelled} span */
  #styleOf(span) {
    const { title, colour } = this.labelOf(span);
    const looks = [span.look, span === this.cursor.held && "held", span.end - span.start > LONG && "long"];
    return {
      title: [title, span.note, this.#linked.has(span) && "↔"].filter(Boolean).join(" "),
      colour,
      look: looks.filter(Boolean).join(" "),
    };
  }

  /** Once for all paragraphs that are set in one go, and before the browser paints. @param {number} [index] */
  #drawSoon(index) {
    if (index !== undefined) this.#waiting.add(index);
    if (!this.#due) queueMicrotask(() => this.#draw());
    this.#due = true;
  }

  #draw() {
    const { paragraphs } = this.workspace.view;
    const waiting = [...this.#waiting].flatMap((index) => paragraphs[index] ?? []);
    this.#waiting.clear();
    this.#due = false;
    if (!paragraphs.length) return;
    const links = this.marks.links.filter((link) => this.isShown(link));
    this.#linked = new Set(links.flatMap(({ source, target }) => [source, target]));
    for (const draw of [...waiting.map((one) => this.drawing.measure(one)), this.pointing.measure()]) draw();
    const { held } = this.cursor;
    this.arrows.draw(
      links.flatMap((link) => {
        const [from, to] = [this.drawing.names.get(link.source), this.drawing.names.get(link.target)];
        if (!from?.isConnected || !to?.isConnected) return [];
        const stands = this.link ? link === this.link : link.source === held || link.target === held;
        return [{ ...this.labelOf(link), link, from, to, look: `${link.look ?? ""} ${stands ? "held" : ""}` }];
      }),
    );
    this.list?.show();
    for (const listener of this.listeners) listener();
  }
}
