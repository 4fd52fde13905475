/**
 * Opening the guidelines where they speak of a label.
 *
 * @import { Label } from "../kinds/protocol.js"
 */
import { $, all, has } from "../dom.js";

// A heading about the label is the best place, and a passing mention the last.
const PLACES = ["#guidelines :is(h1, h2, h3, h4)", "#guidelines strong", ".definitions dt", "#guidelines :is(li, p)"];

/** @param {string | null} [text] */
const inWords = (text) =>
  ` ${(text ?? "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(" ")} `;

/** @param {Pick<Label, "name" | "title">} label */
function placeOf({ name, title }) {
  const names = [title, name || title].map(inWords);
  for (const places of PLACES.map((selector) => all(selector))) {
    const found =
      places.find((place) => names.includes(inWords(place.textContent))) ??
      places.find((place) => names.some((one) => inWords(place.textContent).includes(one)));
    if (found) return found;
  }
}

/** @param {Pick<Label, "name" | "title">} [label] */
export function showGuidelines(label) {
  if (has("#panel[hidden]")) $("#show-panel").click();
  const place = label && placeOf(label);
  document.querySelector(".in-hand")?.classList.remove("in-hand");
  place?.classList.add("in-hand");
  const shown = place ?? $("#guidelines");
  shown.closest("details")?.setAttribute("open", "");
  shown.scrollIntoView({ block: "start" });
}
