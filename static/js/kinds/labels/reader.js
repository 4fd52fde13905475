/**
 * Labels to be read.
 *
 * @import { ReaderData } from "../protocol.js"
 */
import { LabelPage } from "./page.js";

export default class LabelReader extends LabelPage {
  /** @param {ReaderData} data */
  constructor(data) {
    super(data);
    const carried = this.carriedBy(data.marks);
    this.workspace.view.paragraphDecorators.push((element, index) => this.drawSheet(element, index, carried));
  }
}
