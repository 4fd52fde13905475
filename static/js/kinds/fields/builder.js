/**
 * The form builder: the preview, and the list of a field's options.
 *
 * @import { Detail } from "../protocol.js"
 */
import { $, around, has, pageData } from "../../dom.js";
import { Control } from "./control.js";
import { asked, fieldsOf } from "./fields.js";

function preview() {
  const fields = fieldsOf(pageData());
  /** @type {Map<number, Detail | undefined>} */
  const answers = new Map();
  const controls = fields.map(
    (field) =>
      new Control(field, (detail) => {
        answers.set(field.id, detail);
        show();
      }),
  );
  function show() {
    const shown = asked(fields, ({ id }) => answers.get(id));
    for (const control of controls) {
      control.show(answers.get(control.field.id));
      control.element.hidden = !shown.includes(control.field);
    }
  }
  $("#coding-form").append(...controls.map(({ element }) => element));
  show();
}

function editOptions() {
  const [form, list] = [$("#edit-field", HTMLFormElement), $("#options ol")];
  /** @param {Element} row */
  const titleOf = (row) => $("[name=option-title]", HTMLInputElement, row);
  /** @param {Element | null} after */
  const addRow = (after, title = "") => {
    const row = $("li", HTMLElement, document.importNode($("#options template", HTMLTemplateElement).content, true));
    list.insertBefore(row, after?.nextSibling ?? null);
    titleOf(row).value = title;
    return row;
  };
  while (list.children.length < 2) addRow(null);
  $("#add-option").addEventListener("click", () => titleOf(addRow(null)).focus());
  list.addEventListener("keydown", (event) => {
    const row = around(event, "input")?.closest("li");
    if (event.key !== "Enter" || !row) return;
    event.preventDefault();
    titleOf(row.nextElementSibling ?? addRow(row)).focus();
  });
  list.addEventListener("paste", (event) => {
    const row = around(event, "[name=option-title]")?.closest("li");
    const lines = (event.clipboardData?.getData("text") ?? "").split("\n").filter((line) => line.trim());
    if (!row || lines.length < 2) return;
    event.preventDefault();
    // A row without a title is passed over when the field is saved.
    if (!titleOf(row).value) titleOf(row).value = lines.shift()?.trim() ?? "";
    for (const line of lines.reverse()) addRow(row, line.trim());
  });
  list.addEventListener("click", (event) => {
    const [button, row] = [around(event, "[data-move]"), around(event, "li")];
    if (!button || !row) return;
    if (button.dataset.move === "up") row.previousElementSibling?.before(row);
    else if (button.dataset.move === "down") row.nextElementSibling?.after(row);
    else row.remove();
    (row.isConnected ? button : $("#add-option")).focus();
  });
  const showOptions = () => {
    $("#options").hidden = !["choice", "choices", "scale"].includes(String(new FormData(form).get("type")));
  };
  form.addEventListener("change", showOptions);
  showOptions();
}

if (has("#coding-form")) preview();
if (has("#edit-field")) editOptions();
