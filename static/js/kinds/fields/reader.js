/**
 * Answers to be read.
 *
 * @import { ReaderData } from "../protocol.js"
 * @import { Field } from "./fields.js"
 */
import { asked, inWords } from "./fields.js";
import { FormPage } from "./page.js";

export default class FormReader extends FormPage {
  /** @param {ReaderData} data */
  constructor(data) {
    super(data);
    this.answers = new Map(data.marks.map(([start, end, label, detail = []]) => [label, { start, end, detail }]));
    this.workspace.cursor.onMove = () => this.list((field) => [inWords(field, this.answers.get(field.id)?.detail)]);
  }

  get shown() {
    return asked(this.fields, ({ id }) => this.answers.get(id)?.detail);
  }

  /** @param {Field} field */
  supporting({ id }) {
    const answer = this.answers.get(id);
    return answer ? [answer] : [];
  }
}
