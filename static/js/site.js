/** The little that ordinary pages need. */
import { $, all, around, copy, has, stored } from "./dom.js";
import { t } from "./i18n.js";
import { sendAndReport } from "./unsent.js";

document.addEventListener("click", async (event) => {
  const button = around(event, "button");
  if (!button) return;
  const { confirm: question, copy: text } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (text && (await copy(text))) button.textContent = t("Copied");
  if (button.id === "show-menu") button.ariaExpanded = String(button.ariaExpanded !== "true");
});

for (const menu of document.querySelectorAll("details.account")) {
  document.addEventListener("click", (event) => around(event, ".account") || menu.removeAttribute("open"));
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !menu.hasAttribute("open")) return;
    menu.removeAttribute("open");
    menu.querySelector("summary")?.focus();
  });
}

// A form that saves by itself must not look saved while it is not.
for (const form of all("form[data-saves]")) {
  const show = (/** @type {string} */ words, tone = "") =>
    Object.assign($("output", HTMLElement, form), { textContent: words, className: `tag ${tone}` });
  form.addEventListener("htmx:beforeRequest", () => show(t("Saving…")));
  form.addEventListener("htmx:afterRequest", (event) => {
    const saved = event instanceof CustomEvent && event.detail.xhr.status === 204;
    if (saved) show(t("Saved"), "good");
    else show(t("Not saved. Load the page again."), "bad");
  });
}

// Only after a pointer: with arrow keys, every step through a list is a change.
for (const form of document.forms) {
  if (!form.hasAttribute("data-submit-on-change")) continue;
  let pointed = false;
  form.addEventListener("pointerdown", () => (pointed = true));
  form.addEventListener("keydown", () => (pointed = false));
  form.addEventListener("change", (event) => pointed && around(event, "select") && form.submit());
}

/** In the form for a new round, show only what concerns the chosen layers. */
function showFieldsOfChosenLayers() {
  const chosen = new FormData($("#new-round", HTMLFormElement)).getAll("layers");
  for (const part of all("[data-for-layers]")) {
    part.hidden = !part.dataset.forLayers?.split(/\s+/).some((layer) => chosen.includes(layer));
  }
}
if (has("#new-round")) {
  $("#new-round").addEventListener("change", showFieldsOfChosenLayers);
  showFieldsOfChosenLayers();
}

/** Keep a long text in the browser until the server has it. @param {HTMLFormElement} form */
function keepDraft(form) {
  const [name, saved] = [`draft:${form.dataset.draft}`, form.dataset.saved?.trim()];
  const [text, basedOn] = [$("[name=text]", HTMLTextAreaElement, form), $("[name=based_on]", HTMLInputElement, form)];
  const [state, discard] = ["[data-draft-state]", "[data-discard]"].map((part) => $(part, HTMLElement, form));
  let sending = false;
  const show = (message = t("Not saved yet. Your text is kept in this browser.")) => {
    const changed = text.value.trim() !== saved;
    stored.set(name, changed ? { text: text.value, basedOn: basedOn.value } : null);
    Object.assign(state, { textContent: changed ? message : "", className: changed ? "tag attention" : "" });
    discard.hidden = !changed;
  };
  const draft = stored.get(name);
  if (draft && !form.querySelector(".errorlist") && draft.text.trim() !== saved) {
    [text.value, basedOn.value] = [draft.text, draft.basedOn];
  }
  show();
  text.addEventListener("input", () => show());
  discard.addEventListener("click", () => {
    stored.set(name, null);
    location.assign(location.pathname);
  });
  addEventListener("pagehide", () => (sending = false));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    try {
      const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
      if (new URL(response.url).pathname !== form.dataset.done) {
        return form.submit(); // refused, or signed out: let the server's page say why
      }
      stored.set(name, null);
      location.assign(response.url);
    } catch {
      sending = false;
      show(t("Not saved: the server cannot be reached. Your text is kept in this browser."));
    }
  });
}
for (const form of document.forms) if (form.dataset.draft) keepDraft(form);

if (document.body.dataset.user) sendAndReport();
