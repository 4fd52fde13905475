/**
 * Sheets beside gold, as the server describes them.
 *
 * @import { Detail, Marked, Note } from "../kinds/protocol.js"
 * @import { Span } from "../text/words.js"
 *
 * @typedef {unknown[]} Value What a sheet or gold has at a place. Only the kind looks into it.
 * @typedef {{values: Value[], who: string[]}} Version One value for each place in hand, and who marked them so.
 * @typedef {{by: string, reason: string}} Decision
 * @typedef {Marked & {by: string, text: string, at: string}} Comment
 *
 * @typedef {object} Place
 * @property {number} start
 * @property {number} end
 * @property {(Value | null)[]} votes One a sheet, and null where it was not asked.
 * @property {Value | null} value Gold's, or null while there is none.
 * @property {boolean} open An open place can have a value: gold stands until it is settled.
 * @property {string} provenance
 * @property {Decision} [decision]
 * @property {Dispute} [dispute]
 * @property {Detail} [detail] What tells it from other places on the same words.
 *
 * @typedef {{values: Value[], chance: number, is_sure: boolean}} Proposal From votes weighted by competence.
 * @typedef {Span & {places: Place[], open: boolean, index: number, proposal?: Proposal}} Dispute
 *
 * @typedef {object} CaseState Feedback has only the first four.
 * @property {string[]} annotators
 * @property {[number, number, (Value | null)[], Value | null, string, number, boolean?, Detail?][]} places
 * @property {{places: number[], open: boolean, proposal?: Proposal}[]} disputes
 * @property {Record<number, Decision>} decisions
 * @property {number} [text_version]
 * @property {number} [revision]
 * @property {boolean} [ready]
 * @property {boolean} [final]
 * @property {boolean} [can_decide]
 * @property {boolean} [awaits_confirmation]
 * @property {boolean} [scope_changed]
 * @property {number | null} [undoes] Where the decision lies that undo would take back.
 * @property {Comment[]} [comments]
 * @property {(Note & {by: string, round?: string})[]} [notes]
 */
import { stored } from "../dom.js";
import { t } from "../i18n.js";

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * From the first start to the last end.
 * @param {Span[]} places
 * @returns {Span}
 */
export const stretchOf = (places) => ({
  start: places.reduce((least, { start }) => Math.min(least, start), Infinity),
  end: places.reduce((most, { end }) => Math.max(most, end), 0),
});

export class Case {
  /** @type {Place[]} */
  places = [];
  /** @type {Dispute[]} */
  disputes = [];
  /** @type {Dispute[]} */
  open = [];
  /** Whether a comment on a place's words is about that place. @type {(comment: Comment, place: Place) => boolean} */
  concerns = ({ detail }, place) => !detail || same(place.detail, detail);

  /** @param {CaseState} state */
  constructor(state) {
    this.state = state;
    /** Feedback compares one sheet with gold, so gold is among the annotators and nothing is open. */
    this.isFeedback = state.revision === undefined;
    this.load(state);
  }

  /** @param {CaseState} state */
  load(state) {
    this.state = state;
    this.places = state.places.map(([start, end, votes, value, provenance, decision, open = !value, detail]) => {
      return { start, end, votes, value, provenance, decision: state.decisions[decision], open, detail };
    });
    this.disputes = state.disputes.map(({ places: indices, open, proposal }, index) => {
      const places = indices.map((at) => this.places[at]);
      const dispute = { places, open, index, proposal, ...stretchOf(places) };
      for (const place of places) place.dispute = dispute;
      return dispute;
    });
    this.open = this.disputes.filter((dispute) => dispute.open);
  }

  get annotators() {
    return this.state.annotators;
  }

  get notes() {
    return this.state.notes ?? [];
  }

  /** @returns {boolean} */
  get hidesNames() {
    return !this.isFeedback && stored.get("hide-names", false);
  }

  /** Whether the work goes by how unsure the proposals are, and not by the text. @returns {boolean} */
  get leastSureFirst() {
    return this.open.some(({ proposal }) => proposal) && stored.get("least-sure-first", true);
  }

  /** All disputes, in the order of the work. */
  get inOrder() {
    const chance = (/** @type {Dispute} */ { open, proposal }) => proposal?.chance ?? (open ? 0 : 2);
    return this.leastSureFirst ? [...this.disputes].sort((a, b) => chance(a) - chance(b)) : this.disputes;
  }

  /** @param {string} annotator */
  nameOf(annotator) {
    if (!this.hidesNames) return annotator;
    const index = this.annotators.indexOf(annotator);
    return index < 0 ? t("An annotator") : t("Annotator {number}", { number: index + 1 });
  }

  /** @param {Place[]} places */
  commentsOn(places) {
    const comments = touching(this.state.comments ?? [], stretchOf(places));
    return comments.filter((comment) => places.some((place) => this.concerns(comment, place)));
  }

  /**
   * The distinct ways in which the sheets marked these places, each with the names of who chose it.
   * @param {Place[]} places
   */
  versions(places) {
    /** @type {Map<string, Version>} */
    const found = new Map();
    for (const [sheet, annotator] of this.annotators.entries()) {
      const values = places.map((place) => place.votes[sheet]).filter((vote) => vote !== null);
      if (values.length < places.length) continue;
      const key = JSON.stringify(values);
      found.set(key, { values, who: [...(found.get(key)?.who ?? []), this.nameOf(annotator)] });
    }
    return [...found.values()];
  }
}

/** Gold's values at these places, if it has one at each. @param {Place[]} places */
export function goldAt(places) {
  const values = places.map((place) => place.value).filter((value) => value !== null);
  return values.length === places.length ? values : undefined;
}

/**
 * Those that touch a span. A boundary is a span without width.
 * @template {Span} T
 * @param {T[]} remarks
 * @param {Span} span
 */
export const touching = (remarks, { start, end }) =>
  remarks.filter((one) => one.start < Math.max(end, start + 1) && start < Math.max(one.end, one.start + 1));
