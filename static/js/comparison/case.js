/**
 * Sheets beside gold, as the server describes them.
 *
 * @typedef {{start: number, end: number, votes: (number[] | null)[], value: number[] | null, provenance: string,
 *            decision?: {by: string, reason: string}, dispute?: Dispute}} Place
 *   A vote or a value is a list of label ids, where [0] is a boundary. A value of null is still open.
 * @typedef {{places: Place[], open: boolean, start: number, end: number, index: number}} Dispute
 */
import { stored } from "../dom.js";
import { t } from "../i18n.js";

export const sameLabels = (one, other) => String(one) === String(other);

export class Case {
  constructor(state) {
    this.load(state);
  }

  load(state) {
    Object.assign(this, { comments: [], notes: [], can_decide: false, ...state });
    /** Feedback compares one sheet with gold, so gold is among the annotators and nothing is open. */
    this.isFeedback = state.revision === undefined;
    /** @type {Place[]} */
    this.places = state.places.map(([start, end, votes, value, provenance, decision]) => {
      return { start, end, votes, value, provenance, decision: state.decisions[decision] };
    });
    /** @type {Dispute[]} */
    this.disputes = state.disputes.map(({ places: indices, open }, index) => {
      const places = indices.map((at) => this.places[at]);
      const dispute = { places, open, index, start: places[0].start, end: places.at(-1).end };
      for (const place of places) place.dispute = dispute;
      return dispute;
    });
    this.open = this.disputes.filter((dispute) => dispute.open);
  }

  get hidesNames() {
    return !this.isFeedback && stored.get("hide-names", false);
  }

  nameOf(annotator) {
    if (!this.hidesNames) return annotator;
    const index = this.annotators.indexOf(annotator);
    return index < 0 ? t("An annotator") : t("Annotator {number}", { number: index + 1 });
  }

  /** The distinct ways in which the sheets marked these places, each with the names of who chose it. */
  versions(places) {
    const found = new Map();
    this.annotators.forEach((annotator, sheet) => {
      const values = places.map((place) => place.votes[sheet]);
      if (values.includes(null)) return;
      const key = JSON.stringify(values);
      found.set(key, { values, who: [...(found.get(key)?.who ?? []), this.nameOf(annotator)] });
    });
    return [...found.values()];
  }
}

/** The notes or comments that touch a span. A boundary is a span without width. */
export const touching = (remarks, { start, end }) =>
  remarks.filter((one) => one.start < Math.max(end, start + 1) && start < Math.max(one.end, one.start + 1));
