/**
 * Marking spans and drawing links.
 *
 * @import { Span } from "../../text/words.js"
 * @import { Change, Edit, Editing, EditorData, SheetState } from "../protocol.js"
 * @import { Labelled, Link } from "./marks.js"
 */
import { $, h, hint, swatch } from "../../dom.js";
import { t, tn } from "../../i18n.js";
import { runs } from "../../text/sorted.js";
import { Changing } from "./changing.js";
import { overlap, wholeWords } from "./extents.js";
import { endsOf, nameOf, onTheWire, replacing, setting } from "./marks.js";
import { fromTheWire, SpanPage } from "./page.js";

/** @param {number} confidence */
const percent = (confidence) => Math.round(confidence * 100);

/** @implements {Editing} */
export default class SpanEditor extends SpanPage {
  /** The model's confidence, by the name of the mark. @type {Map<string, number>} */
  #suggested = new Map();
  /** @type {Set<string>} */
  #doubted = new Set();
  /** Spans that the model thought possible and did not suggest. @type {Labelled[]} */
  #possible = [];
  /** The runs of sentences that may be marked, or null for all. @type {Span[] | null} */
  #scope = null;

  /** @param {EditorData} data @param {Edit} edit */
  constructor(data, edit) {
    super(data);
    this.edit = edit;
    const { keys, strip } = this.workspace;
    if (data.sentences) this.#limitTo(data.sentences);
    const changing = new Changing(this, {
      setSpan: (span, former) => this.#setSpan(span, former),
      setLink: (link, former) => this.#setLink(link, former),
      remove: (mark) => this.#remove(mark),
    });
    this.buttons = [...this.labels, ...this.linkLabels].map((label) => {
      const [give, values] = [() => changing.give(label), { label: label.title }];
      const description = label.role ? t("Begin or end a link “{label}”", values) : t("Mark as “{label}”", values);
      if (label.key) keys.add([label.key], description, give);
      const sign = label.role ? h("span", { className: "link-sign", "--colour": label.colour }, "→") : swatch(label);
      const button = h("button", { onclick: give }, label.key && h("kbd", {}, label.key), " ", sign, ` ${label.title}`);
      $("#label-buttons").append(button);
      return { button, label };
    });
    keys.add(["f"], t("Mark every other occurrence"), () => this.#offerOccurrences(), { button: "#mark-all" });
    strip.layers.push(() => {
      const doubtful = [...this.ghosts, ...this.marks.spans.filter(({ look }) => look?.includes("unsure"))];
      return { colour: "--warn", side: "right", places: doubtful.map(({ start }) => [start]) };
    });
    this.listeners.push(() => this.#showInHand());
  }

  /** @param {NonNullable<EditorData["sentences"]>} sentences */
  #limitTo(sentences) {
    const stretches = (/** @type {boolean} */ wanted) =>
      runs([...sentences.keys()].filter((at) => sentences[at][2] === wanted)).map(([first, last]) => {
        return { start: sentences[first][0], end: sentences[last][1], className: "beyond-scope" };
      });
    const outside = stretches(false);
    this.#scope = stretches(true);
    this.workspace.view.decorators.push((start, end) => outside.filter((one) => overlap(one, { start, end })));
  }

  /** @param {Span} span */
  #inScope(span) {
    const { start, end } = wholeWords(this.text, span);
    return !this.#scope || this.#scope.some((run) => run.start <= start && end <= run.end);
  }

  /** @param {SheetState} state */
  load({ marks, suggestions, doubts }) {
    const named = (/** @type {SheetState["doubts"]} */ list) =>
      new Map(list.map(([start, end, label, sure, detail]) => [nameOf({ start, end, label, detail }), sure]));
    this.#suggested = named(suggestions);
    this.#doubted = new Set(named(doubts).keys());
    this.#possible = doubts
      .filter(([start, end, label, , detail]) => !detail && !this.#suggested.has(nameOf({ start, end, label })))
      .map(([start, end, label, sure]) => ({ start, end, label, look: "possible", note: `${percent(sure)}%?` }));
    const made = this.marks.load(marks.map(fromTheWire));
    this.#restyle(suggestions.length ? made : []);
  }

  /** A suggestion looks like one until it is changed. @param {(Labelled | Link)[]} marks */
  #restyle(marks) {
    for (const mark of marks) {
      const name = nameOf(onTheWire(mark));
      const [sure, doubted] = [this.#suggested.get(name), this.#doubted.has(name)];
      mark.look = sure === undefined ? "" : doubted ? "suggested unsure" : "suggested";
      mark.note = sure !== undefined && doubted ? `${percent(sure)}%?` : "";
    }
    this.ghosts = this.#possible.filter((one) => !this.marks.spans.some((span) => overlap(span, one)));
    this.keepInHand();
  }

  /** @param {Change} change */
  inverse(change) {
    return this.marks.inverse(change);
  }

  /** @param {Change} change */
  apply(change) {
    const touched = this.marks.apply(change);
    const spans = this.marks.on(change);
    this.#restyle([...spans, ...this.marks.linksOn(...spans)]);
    return { start: Math.min(...touched.map(({ start }) => start)), end: Math.max(...touched.map(({ end }) => end)) };
  }

  /** @param {Change} change */
  tell(change) {
    const [{ start, end, label = 0 }, [source, target]] = [change, endsOf(change)];
    const mark = this.inWords(change.kind === "link" ? { source, target, label } : { start, end, label });
    return change.on ? t("set {mark}", { mark }) : t("remove {mark}", { mark });
  }

  labelInHand() {
    const mark = this.link ?? this.cursor.held;
    return mark ? this.labelOf(mark) : undefined;
  }

  describe() {
    const mark = this.link ?? this.cursor.held;
    const sure = mark ? this.#suggested.get(nameOf(onTheWire(mark))) : undefined;
    const ghost = !mark && this.ghosts.find((one) => overlap(one, this.cursor.span));
    if (ghost) return t("Perhaps “{label}” ({note})", { label: this.labelOf(ghost).title, note: ghost.note ?? "" });
    if (sure === undefined) return this.describeHand();
    return `${this.describeHand()} ${t("Suggested: the model is {percent}% sure.", { percent: percent(sure) })}`;
  }

  #showInHand() {
    const { held, selection } = this.cursor;
    for (const { button, label } of this.buttons) button.ariaPressed = String(label.id === (this.link ?? held)?.label);
    const quote = !this.link && (selection ?? held);
    const words = this.describe() || t("Select words, then give them a label.");
    $("#in-hand").replaceChildren(quote ? h("span", { className: "excerpt" }, this.quote(quote, 60)) : "", ` ${words}`);
  }

  /** @param {Labelled} span @param {Labelled} [former] */
  #setSpan(span, former) {
    if (!this.#inScope(span)) return hint(t("A span must lie wholly in the layer's scope."));
    const old = former ?? this.marks.equal(span);
    if (!old || nameOf(old) !== nameOf(span)) this.edit([former ? replacing(former, span) : setting(span, true)]);
    const made = this.marks.equal(span);
    if (made) this.take(made, this.cursor.offset, false);
  }

  /** @param {Link} link @param {Link} [former] */
  #setLink(link, former) {
    const changes = [former && setting(former, false), !this.marks.equalLink(link) && setting(link, true)];
    if (changes.some(Boolean)) this.edit(changes.flatMap((change) => change || []));
    const made = this.marks.equalLink(link);
    if (made) this.takeLink(made, this.cursor.held ?? made.target, false);
  }

  /** @param {Labelled | Link} mark */
  #remove(mark) {
    const links = this.marks.links.length;
    this.edit([setting(mark, false)]);
    const gone = "source" in mark ? 0 : links - this.marks.links.length;
    if (gone)
      hint(
        tn(
          "{count} link went with it. Undo brings both back.",
          "{count} links went with it. Undo brings all back.",
          gone,
        ),
      );
  }

  async #offerOccurrences() {
    const span = this.spanHere;
    if (!span) return hint(t("Take a span in hand first: click on it, or press Enter."));
    const mark = (/** @type {Labelled[]} */ spans) => this.edit(spans.map((one) => setting(one, true)));
    (await import("./occurrences.js")).offerOccurrences(this, span, (one) => this.#inScope(one), mark);
  }
}
