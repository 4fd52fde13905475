/**
 * The spans and links of one sheet. It takes a change as the server does (annotator/kinds/spans/editing.py).
 *
 * @import { Span, Text } from "../../text/words.js"
 * @import { Change, Marked } from "../protocol.js"
 *
 * @typedef {{look?: string, note?: string}} Looks Classes for drawing it, and what stands after its label.
 * @typedef {Span & {label: number} & Looks} Labelled
 * @typedef {{source: Labelled, target: Labelled, label: number} & Looks} Link
 */
import { overlap, wholeWords } from "./extents.js";

/** A span, or a link by its source, as the server sends and takes it. @param {Labelled | Link} mark */
export function onTheWire(mark) {
  if (!("source" in mark)) return { start: mark.start, end: mark.end, label: mark.label, detail: [] };
  const { source, target, label } = mark;
  return {
    start: source.start,
    end: source.end,
    label,
    detail: [source.label, target.start, target.end, target.label],
  };
}

/** Equal only for the very same mark. @param {Marked} marked */
export const nameOf = ({ start, end, label, detail }) => `${start} ${end} ${label} ${detail ?? ""}`;

/** The source and the target of a link on the wire. @param {Marked} marked @returns {Labelled[]} */
export function endsOf({ start, end, detail = [] }) {
  const [label, targetStart, targetEnd, targetLabel] = detail.map(Number);
  return [
    { start, end, label },
    { start: targetStart, end: targetEnd, label: targetLabel },
  ];
}

/** @param {Labelled | Link} mark @param {boolean} on @returns {Change} */
export const setting = (mark, on) => ({ kind: "source" in mark ? "link" : "span", ...onTheWire(mark), on });

/** @param {Labelled} former @param {Labelled} span @returns {Change} */
export const replacing = (former, span) => ({
  ...setting(span, true),
  detail: [former.start, former.end, former.label],
});

export class SpanMarks {
  /** @type {Labelled[]} */
  spans = [];
  /** @type {Link[]} */
  links = [];

  /** @param {Text} text */
  constructor(text) {
    this.text = text;
  }

  /**
   * Replace everything. Returns what each mark has become, in their order.
   * @param {(Marked & Looks)[]} marks
   * @returns {(Labelled | Link)[]}
   */
  load(marks) {
    /** @type {(Labelled | Link)[]} */
    const made = marks.map(({ start, end, label = 0, look, note }) => ({ start, end, label, look, note }));
    this.spans = /** @type {Labelled[]} */ (made.filter((_, at) => !marks[at].detail?.length));
    this.links = [];
    const named = new Map(this.spans.length < marks.length ? this.spans.map((span) => [nameOf(span), span]) : []);
    for (const [at, mark] of marks.entries()) {
      if (!mark.detail?.length) continue;
      const [source, target] = endsOf(mark).map((end) => named.get(nameOf(end)) ?? this.equal(end) ?? end);
      const link = { source, target, label: made[at].label, look: mark.look, note: mark.note };
      this.links.push(link);
      made[at] = link;
    }
    return made;
  }

  /** @param {Span} stretch */
  on(stretch) {
    return this.spans.filter((span) => overlap(span, stretch));
  }

  /** The span that compares equal to this one. @param {Labelled} wanted */
  equal(wanted) {
    const words = wholeWords(this.text, wanted);
    return this.on(words).find((span) => {
      const { start, end } = wholeWords(this.text, span);
      return span.label === wanted.label && start === words.start && end === words.end;
    });
  }

  /** @param {Link} wanted */
  equalLink(wanted) {
    const [from, to] = [this.equal(wanted.source), this.equal(wanted.target)];
    return this.links.find(({ source, target, label }) => source === from && target === to && label === wanted.label);
  }

  /** @param {Labelled[]} spans */
  linksOn(...spans) {
    return this.links.filter(({ source, target }) => spans.includes(source) || spans.includes(target));
  }

  /** The spans whose place a change takes: the one that it names first. @param {Change} change */
  #replaced({ start, end, label = 0, detail = [] }) {
    const [formerStart, formerEnd, formerLabel] = detail.map(Number);
    const former = detail.length ? this.equal({ start: formerStart, end: formerEnd, label: formerLabel }) : undefined;
    return [...new Set([former, this.equal({ start, end, label })])].filter((span) => span !== undefined);
  }

  /** @param {Change} change */
  #linkOf(change) {
    const [source, target] = endsOf(change);
    return { source, target, label: change.label ?? 0 };
  }

  /** @param {Change} change @returns {Change[]} */
  inverse(change) {
    if (change.kind === "link") {
      const had = Boolean(this.equalLink(this.#linkOf(change)));
      return had === change.on ? [] : [{ ...change, id: undefined, on: had }];
    }
    const [span, old] = [{ start: change.start, end: change.end, label: change.label ?? 0 }, this.#replaced(change)];
    if (change.on && old.length === 1) return [replacing(span, old[0])];
    const restored = [...old, ...this.linksOn(...old)].map((mark) => setting(mark, true));
    return change.on ? [setting(span, false), ...restored] : restored;
  }

  /** Returns the spans that look different now, as they were and as they are. @param {Change} change */
  apply(change) {
    return change.kind === "link" ? this.#applyToLink(change) : this.#applyToSpan(change);
  }

  /** @param {Change} change @returns {Span[]} */
  #applyToLink(change) {
    const wanted = this.#linkOf(change);
    const [had, source, target] = [this.equalLink(wanted), this.equal(wanted.source), this.equal(wanted.target)];
    if (!change.on) this.links = this.links.filter((link) => link !== had);
    else if (!had && source && target && source !== target) this.links.push({ ...wanted, source, target });
    return [wanted.source, wanted.target];
  }

  /** @param {Change} change @returns {Span[]} */
  #applyToSpan(change) {
    const old = this.#replaced(change);
    const links = this.linksOn(...old);
    const touched = [change, ...old, ...links.flatMap(({ source, target }) => [source, target])];
    const stretches = touched.map(({ start, end }) => ({ start, end }));
    this.spans = this.spans.filter((span) => !old.includes(span));
    this.links = this.links.filter((link) => !links.includes(link));
    if (!change.on) return stretches;
    // The object lives on, so that it stays in hand.
    const span = Object.assign(old[0] ?? {}, { start: change.start, end: change.end, label: change.label ?? 0 });
    this.spans.push(span);
    for (const link of links) {
      [link.source, link.target] = [link.source, link.target].map((end) => (old.includes(end) ? span : end));
      if (link.source !== link.target && !this.equalLink(link)) this.links.push(link);
    }
    return stretches;
  }
}
