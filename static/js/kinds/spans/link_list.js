/**
 * The links beside the text: those around the place in hand, and always those of the span in hand.
 *
 * @import { Labelled, Link } from "./marks.js"
 * @import { SpanPage } from "./page.js"
 */
import { $, h, swatch } from "../../dom.js";
import { number, t, tn } from "../../i18n.js";
import { firstIndex } from "../../text/sorted.js";
import { inTextOrder } from "./extents.js";
import { nameOf, onTheWire } from "./marks.js";

const SHOWN = 20;

export class LinkList {
  /** Removes a link. Null where links cannot be changed. @type {((link: Link) => void) | null} */
  remove = null;
  #first = 0;
  /** The offset that the list last followed. */
  #followed = -1;
  #shown = "";

  /** @param {SpanPage} page */
  constructor(page) {
    this.page = page;
    $("#links").hidden = false;
  }

  show() {
    const { page } = this;
    const links = page.marks.links.filter((link) => page.isShown(link));
    links.sort((one, other) => inTextOrder(one.source, other.source) || inTextOrder(one.target, other.target));
    const { offset, held } = page.cursor;
    if (offset !== this.#followed && !page.link) {
      const here = firstIndex(links, ({ source }) => source.start >= offset);
      if (here < this.#first || here >= this.#first + SHOWN) this.#first = here - SHOWN / 4;
    }
    this.#followed = offset;
    const first = Math.max(0, Math.min(this.#first, links.length - SHOWN));
    const own = new Set(held ? page.marks.linksOn(held) : []);
    const listed = links.filter((link, at) => own.has(link) || (at >= first && at < first + SHOWN));
    const state = (/** @type {Link} */ link) => (link === page.link ? "in-hand" : own.has(link) ? "near" : "");
    const shown = [links.length, first, ...listed.map((one) => nameOf(onTheWire(one)) + state(one) + one.note)].join();
    if (shown === this.#shown) return;
    [this.#first, this.#shown] = [first, shown];
    const later = links.length - first - SHOWN;
    $("#links summary").textContent = t("Links ({count})", { count: number(links.length) });
    $("#links .help").hidden = links.length > 0;
    $("#links ul").replaceChildren(
      ...(first > 0 ? [this.#more(tn("{count} earlier link", "{count} earlier links", first), -SHOWN)] : []),
      ...listed.map((link) => this.#entry(link, state(link))),
      ...(later > 0 ? [this.#more(tn("{count} later link", "{count} later links", later), SHOWN)] : []),
    );
    const [list, current] = [$("#links ul"), document.querySelector("#links :is(.in-hand, .near)")];
    if (!(current instanceof HTMLElement)) return;
    const top = current.offsetTop - list.scrollTop;
    if (top < 0 || top + current.offsetHeight > list.clientHeight) list.scrollTop = current.offsetTop - 40;
  }

  /** @param {string} words @param {number} step */
  #more(words, step) {
    const onclick = () => {
      this.#first += step;
      this.show();
      $("#links summary").focus();
    };
    const button = h("button", { className: "muted", onclick }, words);
    button.dataset.repeats = "";
    return h("li", {}, button);
  }

  /** @param {Link} link @param {string} state */
  #entry(link, state) {
    const { page, remove } = this;
    const label = page.labelOf(link);
    const end = (/** @type {Labelled} */ span) => {
      const onclick = () => {
        page.takeLink(link, span);
        page.workspace.focus();
      };
      const title = page.labelOf(span).title;
      return h("button", { className: "link-end", title, onclick }, swatch(page.labelOf(span)), ` ${page.quote(span)}`);
    };
    const ariaLabel = t("Remove this link");
    return h(
      "li",
      { className: `link ${state} ${link.look ?? ""}`, "--colour": label.colour },
      end(link.source),
      h("span", { className: "link-label" }, [`↓ ${label.title}`, link.note].filter(Boolean).join(" · ")),
      end(link.target),
      remove &&
        h("button", { className: "link-remove", ariaLabel, title: ariaLabel, onclick: () => remove(link) }, "×"),
    );
  }
}
