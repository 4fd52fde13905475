/**
 * The strip beside the scroll bar: the whole document, top to bottom, with what is on it.
 *
 * @typedef {{colour: string, side: "left" | "right" | "both", places: number[][], faint?: boolean}} Layer
 *   A place is [start] or [start, end]. A colour may name a CSS variable.
 */
const SIDES = { left: [0, 0.5], right: [0.5, 0.5], both: [0, 1] };

export class Strip {
  /** @type {(() => Layer | Layer[])[]} */
  layers = [];

  /** @type {number | null} */
  #timer = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} length
   * @param {(offset: number) => void} jump
   */
  constructor(canvas, length, jump) {
    this.canvas = canvas;
    this.length = length;
    canvas.addEventListener("click", (event) => jump(Math.round((event.offsetY / canvas.clientHeight) * length)));
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  /** Soon, and once for many calls: a mark must never wait for the strip. */
  draw() {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.#paint();
    }, 250);
  }

  #paint() {
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width, height });
    const [context, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
    if (!context) return;
    const row = (/** @type {number} */ offset) => Math.floor((offset / this.length) * (height - 2));
    for (const { colour, side, places, faint } of this.layers.flatMap((layer) => layer())) {
      context.fillStyle = colour.startsWith("--") ? style.getPropertyValue(colour) : colour;
      context.globalAlpha = faint ? 0.45 : 1;
      const [left, share] = SIDES[side];
      let drawn = -1;
      for (const [start, end = start] of places) {
        const [top, bottom] = [row(start), row(end)];
        if (top === drawn && bottom === drawn) continue;
        context.fillRect(left * width, top, share * width, Math.max(faint ? 1 : 2, bottom - top));
        drawn = bottom;
      }
    }
  }
}
