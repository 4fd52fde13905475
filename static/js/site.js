/** The little that ordinary pages need. */
import { $, copy, h, stored } from "./dom.js";
import { t, tn } from "./i18n.js";
import { sendLeftovers } from "./queue.js";

document.addEventListener("click", async (event) => {
  const { confirm: question, copy: text } = event.target.closest("button")?.dataset ?? {};
  if (question && !confirm(question)) event.preventDefault();
  if (text && (await copy(text))) event.target.textContent = t("Copied");
});

// Only after a pointer: with arrow keys, every step through a list is a change.
for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  let pointed = false;
  form.addEventListener("pointerdown", () => (pointed = true));
  form.addEventListener("keydown", () => (pointed = false));
  form.addEventListener("change", (event) => pointed && event.target.matches("select") && form.submit());
}

/** In the form for a new round, show only what concerns the chosen layers. */
function showFieldsOfChosenLayers() {
  const chosen = new FormData($("#new-round")).getAll("layers");
  for (const part of document.querySelectorAll("[data-for-layers]")) {
    part.hidden = !part.dataset.forLayers.split(" ").some((layer) => chosen.includes(layer));
  }
}
if ($("#new-round")) {
  $("#new-round").addEventListener("change", showFieldsOfChosenLayers);
  showFieldsOfChosenLayers();
}

/** Keep a long text in the browser until the server has it. */
function keepDraft(form) {
  const name = `draft:${form.dataset.draft}`;
  const { text, based_on: basedOn } = form.elements;
  const [state, discard] = ["[data-draft-state]", "[data-discard]"].map((part) => form.querySelector(part));
  const show = (message = t("Not saved yet. Your text is kept in this browser.")) => {
    const changed = text.value.trim() !== form.dataset.saved.trim();
    stored.set(name, changed ? { text: text.value, basedOn: basedOn.value } : null);
    Object.assign(state, { textContent: changed ? message : "", className: changed ? "tag attention" : "" });
    discard.hidden = !changed;
  };
  const draft = stored.get(name);
  if (draft && !form.querySelector(".errorlist") && draft.text.trim() !== form.dataset.saved.trim()) {
    [text.value, basedOn.value] = [draft.text, draft.basedOn];
  }
  show();
  text.addEventListener("input", () => show());
  discard.addEventListener("click", () => {
    stored.set(name, null);
    location.assign(location.pathname);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
      if (new URL(response.url).pathname !== form.dataset.done) {
        return form.submit(); // refused, or signed out: let the server's page say why
      }
      stored.set(name, null);
      location.assign(response.url);
    } catch {
      show(t("Not saved: the server cannot be reached. Your text is kept in this browser."));
    }
  });
}
document.querySelectorAll("[data-draft]").forEach(keepDraft);

async function sendAndReport() {
  const left = await sendLeftovers();
  const lines = left.map((queue) => {
    const link = h("a", { href: `/sheets/${queue.sheetId}/` }, t("Open the sheet"));
    const warning = tn(
      "This browser holds {count} change not saved on the server.",
      "This browser holds {count} changes not saved on the server.",
      queue.length + queue.refused.length,
    );
    return h("p", { className: "notice warning" }, warning, " ", link);
  });
  if (lines.length !== $("#unsent").childElementCount) $("#unsent").replaceChildren(...lines);
  if (left.length) setTimeout(sendAndReport, 5000);
}
if (document.body.dataset.user) sendAndReport();
