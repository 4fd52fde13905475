/**
 * One gesture acts once, on every page. The second half of a double click or of a doubled Enter would hit
 * whatever has come in place of the first one's target, even on the next page, so it is dropped here.
 * A control that is meant to be hit again and again, such as "Next", has the attribute `data-repeats`.
 *
 * @typedef {{time: number, x?: number, y?: number, key?: string}} Gesture
 */

const DOUBLE_MS = 500;
const SLACK = { mouse: 5, finger: 30 }; // pixels
const RESEND_MS = 10_000; // a form that answers with a download leaves its page standing
const CONTROL = "button, a[href], input[type=submit]";
const STORED = "satzwerk:gesture";

/** @type {Gesture | null} */
let last = null;
/** What the last gesture hit, if it was on this page. @type {Element | null} */
let lastTarget = null;
/** The form under way. @type {{form: EventTarget | null, button: Element | null, time: number} | null} */
let sent = null;
let [echo, clicks, sinceSameKey] = [false, 0, Infinity];

try {
  last = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
} catch {
  // Without storage, the browser's own count of clicks still guards.
}

/** @param {Gesture | null} gesture @param {Element | null} target */
function remember(gesture, target = null) {
  [last, lastTarget] = [gesture, target];
}

/** When it happened: a page that is still loading hears of it later. @param {Event} event */
const timeOf = (event) => Date.now() - (performance.now() - event.timeStamp);

/** @param {Event} event @param {string} selector */
const closest = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);

/** @param {Event} event */
const mayRepeat = (event) => lastTarget !== null && closest(event, "[data-repeats]") === lastTarget;

/** @param {Event} event */
function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Whether the pointer that is down is the second of a double click or tap. */
export const isSecondClick = () => echo || clicks > 1;

/** Whether the key being handled was also the key before, less than `ms` ago. @param {number} ms */
export const isRepeatedKey = (ms) => sinceSameKey < ms;

/** @param {PointerEvent} event */
function onPointerDown(event) {
  const distance = Math.hypot(event.clientX - (last?.x ?? Infinity), event.clientY - (last?.y ?? Infinity));
  const near = distance <= (event.pointerType === "mouse" ? SLACK.mouse : SLACK.finger);
  echo = near && last !== null && timeOf(event) - last.time < DOUBLE_MS && !mayRepeat(event);
  [clicks, sinceSameKey] = [1, Infinity];
  if (!echo && !near) remember(null);
}

/** @param {PointerEvent} event */
function onPointerUp(event) {
  const control = closest(event, CONTROL);
  // The browser counts a mouse's clicks itself, but not a finger's in time.
  if (!echo && (control || event.pointerType !== "mouse")) {
    remember({ time: timeOf(event), x: event.clientX, y: event.clientY }, control);
  }
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (!event.detail) return; // by a key or a script
  if (echo || (event.detail > 1 && closest(event, CONTROL) && !closest(event, "[data-repeats]"))) drop(event);
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (["Control", "Meta", "Shift", "Alt"].includes(event.key)) return;
  const command = event.ctrlKey || event.metaKey;
  const [key, time, target] = [`${command} ${event.key}`, timeOf(event), closest(event, "*")];
  sinceSameKey = last?.key === key ? time - last.time : Infinity;
  const control = closest(event, CONTROL);
  const acts =
    event.key === "Enter"
      ? command || !closest(event, "textarea")
      : event.key === " " && (control || lastTarget?.closest(CONTROL));
  const again = event.repeat || (sinceSameKey < DOUBLE_MS && (target !== lastTarget || control));
  if (acts && again && !mayRepeat(event)) drop(event);
  else remember({ time, key }, target);
}

/** A form that is on its way is not sent again. @param {SubmitEvent} event */
function onSubmit(event) {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || !(form instanceof Element) || form.getAttribute("method") !== "post") return;
  if (sent?.form === form && sent.button === button && Date.now() - sent.time < RESEND_MS) event.preventDefault();
  else sent = { form, button, time: Date.now() };
}

addEventListener("pointerdown", onPointerDown, true);
addEventListener("mousedown", (event) => (clicks = event.detail), true);
addEventListener("pointerup", onPointerUp, true);
addEventListener("click", onClick, true);
addEventListener("keydown", onKeyDown, true);
addEventListener("submit", onSubmit);
addEventListener("input", () => {
  sent = null;
  if (!last?.key) remember(null); // whoever fills in a field has seen the page
});
addEventListener("pagehide", () => {
  sent = null;
  try {
    // Of keys only Enter: what a person types is stored nowhere.
    sessionStorage.setItem(STORED, JSON.stringify(last?.key && !last.key.endsWith("Enter") ? null : last));
  } catch {
    // As above.
  }
});
