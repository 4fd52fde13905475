/**
 * Boundaries to be read.
 *
 * @import { ReaderData } from "../protocol.js"
 */
import { between } from "../../text/sorted.js";
import { BoundaryPage, LOOK_BACK } from "./page.js";

export default class BoundaryReader extends BoundaryPage {
  /** @param {ReaderData} data */
  constructor(data) {
    super(data);
    this.ends = data.marks.map(([, end]) => end);
    this.workspace.view.decorators.push((start, end) =>
      between(this.ends, start - LOOK_BACK, end).map((offset) => this.sign(offset, "end agreed")),
    );
  }
}
