/**
 * Spans and links to be read.
 *
 * @import { ReaderData } from "../protocol.js"
 */
import { fromTheWire, SpanPage } from "./page.js";

export default class SpanReader extends SpanPage {
  /** @param {ReaderData} data */
  constructor(data) {
    super(data);
    this.marks.load(data.marks.map(fromTheWire));
  }
}
