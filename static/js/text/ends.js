/** Drawing on boundaries, which are given by their stored offsets. */

/** The sign at the end of a sentence, on its last character. `kind` is a class of text.css. */
export function endSign(text, offset, kind) {
  const { end } = text.cut(offset);
  return { start: end - 1, end, className: `end ${kind}` };
}

/** A class on the word before a boundary. */
export function onLastWord(text, offset, className) {
  return { ...text.wordBefore(offset), className };
}

/** Closing signs on a line of their own lie in a later paragraph than the word that they follow. */
export const LOOK_BACK = 60;
