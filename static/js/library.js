/** Selecting rows of the table of documents: some, a range with Shift, a page, or all that match. */
import { $, all, has } from "./dom.js";
import { number, t } from "./i18n.js";

function watchSelection() {
  const boxes = /** @type {HTMLInputElement[]} */ (all("[name=chosen]"));
  const page = $("#whole-page", HTMLInputElement);
  const everything = has("#selection [name=all]") ? $("#selection [name=all]", HTMLInputElement) : null;
  let last = 0;

  function show() {
    const count = boxes.filter((box) => box.checked).length;
    page.checked = count === boxes.length;
    page.indeterminate = count > 0 && !page.checked;
    if (everything && !page.checked) everything.checked = false;
    for (const button of all("#selection button")) button.toggleAttribute("disabled", !count);
    $("#selection output").textContent =
      count && !everything?.checked ? t("{count} selected", { count: number(count) }) : "";
  }

  for (const master of [page, everything]) {
    master?.addEventListener("change", () => {
      for (const box of boxes) box.checked = master.checked;
      show();
    });
  }
  for (const [at, box] of boxes.entries()) {
    box.addEventListener("click", (event) => {
      const range = event.shiftKey ? boxes.slice(Math.min(last, at), Math.max(last, at) + 1) : [];
      for (const other of range) other.checked = box.checked;
      last = at;
      show();
    });
  }
  addEventListener("pageshow", show);
  show();
}

if (has("#whole-page")) watchSelection();
