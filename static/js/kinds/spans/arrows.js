/**
 * Links whose ends are both near the window. An arrow runs between the lines and down the margin, from one
 * label to the other, and never through a word.
 *
 * @import { TextView } from "../../text/view.js"
 * @import { Link } from "./marks.js"
 * @typedef {{link: Link, from: HTMLElement, to: HTMLElement, colour: string, title: string, look: string}} Arrow
 */

const [LANE, LANES, RISE, BEND] = [6, 7, 4, 5]; // pixels, but for the count of lanes

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A path through these points, with round corners. @param {number[][]} points */
function rounded(points) {
  /** @type {(from: number[], to: number[]) => number[]} */
  const towards = ([x, y], [toX, toY]) => {
    const share = Math.min(0.5, BEND / (Math.hypot(toX - x, toY - y) || 1));
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  const corners = points
    .slice(1, -1)
    .map((point, at) => `L${towards(point, points[at])}Q${point} ${towards(point, points[at + 2])}`);
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}

export class Arrows {
  #sheet = svg("svg", { class: "arrows", "aria-hidden": "true" });

  /** @param {TextView} view */
  constructor(view) {
    this.view = view;
    view.scroller.append(this.#sheet);
  }

  /** @param {Arrow[]} arrows */
  draw(arrows) {
    if (!arrows.length) return this.#sheet.replaceChildren();
    const corner = this.#sheet.getBoundingClientRect();
    const margin = this.view.paragraphs[0].element.getBoundingClientRect().left - corner.left - 10;
    const pointOf = (/** @type {HTMLElement} */ name) => {
      const { left, top } = name.getBoundingClientRect();
      return [left - corner.left + 1, top - corner.top + 1];
    };
    const routes = arrows.map((arrow) => {
      const [from, to] = [pointOf(arrow.from), pointOf(arrow.to)];
      return { arrow, from, to, top: Math.min(from[1], to[1]), bottom: Math.max(from[1], to[1]), lane: -1 };
    });
    routes.sort((one, other) => one.bottom - one.top - (other.bottom - other.top));
    for (const route of routes.filter(({ top, bottom }) => bottom - top > RISE)) {
      // Arrows of one label to one span flow together.
      const apart = routes.filter(
        ({ arrow, top, bottom }) =>
          top <= route.bottom &&
          route.top <= bottom &&
          (arrow.to !== route.arrow.to || arrow.link.label !== route.arrow.link.label),
      );
      route.lane = 0;
      while (route.lane < LANES - 1 && apart.some(({ lane }) => lane === route.lane)) route.lane++;
    }
    const drawn = routes.map(({ arrow, from: [x, y], to: [toX, toY], lane }) => {
      const side = margin - lane * LANE;
      const detour = lane < 0 ? [] : [y, toY].map((height) => [side, height - RISE]);
      const path = rounded([[x, y], [x, y - RISE], ...detour, [toX, toY - RISE], [toX, toY + 2]]);
      const group = svg(
        "g",
        { class: arrow.look },
        svg("path", { d: path }),
        svg("circle", { cx: x, cy: y, r: 2.5 }),
        svg("polygon", { points: `${toX - 4},${toY - 1} ${toX + 4},${toY - 1} ${toX},${toY + 7}` }),
        svg(
          "text",
          { x: lane < 0 ? (x + toX) / 2 : side - 4, y: (y + toY) / 2 - RISE, class: lane < 0 ? "" : "aside" },
          arrow.title,
        ),
      );
      group.style.setProperty("--colour", arrow.colour);
      return group;
    });
    this.#sheet.replaceChildren(...drawn);
  }
}
