/**
 * An expert who takes no annotator's version as it is: they tick several spans, or draw their own.
 *
 * @import { Place } from "../../comparison/case.js"
 * @import { Deciding } from "../protocol.js"
 * @import SpanComparison from "./comparison.js"
 * @import { Labelled, Link } from "./marks.js"
 */
import { $, h, hint } from "../../dom.js";
import { t } from "../../i18n.js";
import { Changing } from "./changing.js";
import { overlap } from "./extents.js";

export class OwnVersion {
  #form = $("#several", HTMLFormElement);
  /** @type {Map<Place, HTMLInputElement>} */
  #ticks = new Map();

  /** @param {SpanComparison} page @param {Deciding} deciding */
  constructor(page, deciding) {
    this.page = page;
    this.deciding = deciding;
    const changing = new Changing(page, {
      setSpan: (span, former) => this.#setSpan(span, former),
      setLink: (link, former) => this.#decide(link, former ? [former] : []),
      remove: (mark) => deciding.decide([page.verdict(mark, false)], false),
    });
    this.#offerLabels(changing);
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      deciding.take([...this.#ticks].map(([place, { checked }]) => (checked ? (place.detail?.slice(0, 1) ?? []) : [])));
      page.workspace.focus();
    });
    this.#form.addEventListener("keydown", (event) => {
      const tick = [...this.#ticks.values()][Number(event.key) - 1];
      if (tick) event.repeat || tick.click();
      else if (event.key === "Escape") page.workspace.focus();
      else return;
      event.preventDefault();
    });
    page.workspace.keys.add(["t"], t("Take several: then their numbers, and Enter"), () => {
      if (!this.#form.hidden) $("#several input").focus();
    });
  }

  /** @param {Changing} changing */
  #offerLabels(changing) {
    const { labels, linkLabels, workspace } = this.page;
    const [form, select] = [$("#own-version", HTMLFormElement), $("#own-version select", HTMLSelectElement)];
    const offered = [...labels, ...linkLabels];
    select.append(
      ...offered.map(({ title, key, role }) => h("option", {}, `${role ? "→ " : ""}${title}${key ? ` (${key})` : ""}`)),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      workspace.focus();
      changing.give(offered[select.selectedIndex]);
    });
    select.addEventListener("keydown", (event) => {
      const at = event.key === "Enter" ? select.selectedIndex : offered.findIndex(({ key }) => key === event.key);
      if (event.key === "Escape") workspace.focus();
      if (at < 0 || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      select.selectedIndex = at;
      form.requestSubmit();
    });
    workspace.keys.add(["e"], t("Give what is in hand a label of your own: then its key"), () => select.focus());
  }

  /** Boxes to tick, where a dispute has more than one span or link. @param {Place[]} places */
  offer(places) {
    if (places.length === this.#ticks.size && places.every((place) => this.#ticks.has(place))) return;
    this.#ticks = new Map(
      places.map((place) => [place, h("input", { type: "checkbox", checked: Boolean(place.value?.length) })]),
    );
    this.#form.hidden = places.length < 2;
    const boxes = [...this.#ticks].map(([place, tick]) => {
      const mark = this.page.markOf.get(place);
      return h("label", { className: "check excerpt" }, tick, mark && this.page.chip(mark, 50));
    });
    $("#several .row").replaceChildren(...boxes);
  }

  /** It replaces the undecided versions on its words, but for those that are ticked. @param {Labelled} span @param {Labelled} [former] */
  #setSpan(span, former) {
    const { marks, placeOf } = this.page;
    const [rejected, kept] = [former ? [former] : [], /** @type {Labelled[]} */ ([])];
    for (const other of marks.spans) {
      const place = placeOf.get(other);
      const tick = place?.open && other !== former ? this.#ticks.get(place) : undefined;
      if (tick?.checked && !place?.value) kept.push(other);
      else if (tick && !tick.checked && overlap(other, span)) rejected.push(other);
    }
    const known = marks.equal(span);
    const place = known && placeOf.get(known);
    if (
      known === former &&
      place?.value?.length &&
      !place.open &&
      place.start === span.start &&
      place.end === span.end
    ) {
      return hint(t("That is gold already."));
    }
    this.#decide(span, rejected, kept);
  }

  /** @param {Labelled | Link} mark @param {(Labelled | Link)[]} rejected @param {Labelled[]} kept */
  async #decide(mark, rejected, kept = []) {
    const { page } = this;
    // Of two verdicts on the same span the one that takes it counts, and of two such the later.
    const places = [...rejected, ...kept, mark].map((one) => page.verdict(one, !rejected.includes(one)));
    await this.deciding.decide(places, false);
    const made = "source" in mark ? undefined : page.marks.equal(mark);
    if (made && page.cursor.view.isInView(page.cursor.offset) && overlap(made, page.cursor.span)) {
      page.take(made, page.cursor.offset, false);
    }
  }
}
