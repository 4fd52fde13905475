/** Searching sorted lists. */

/**
 * The first index whose item passes a test that turns true once and stays so; the length if none does.
 * @template T
 * @param {T[]} list
 * @param {(item: T) => boolean} test
 */
export function firstIndex(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The items whose key lies between two values, both included.
 * @template T
 * @param {T[]} list
 * @param {number} low
 * @param {number} high
 * @param {(item: T) => number} key
 */
export function between(list, low, high, key = Number) {
  return list.slice(
    firstIndex(list, (item) => key(item) >= low),
    firstIndex(list, (item) => key(item) > high),
  );
}

/**
 * The next item after a position (direction 1) or before it (-1), going round at the ends.
 * @template T
 * @param {T[]} list
 * @param {number} position
 * @param {1 | -1} direction
 * @param {(item: T) => number} key
 */
export function neighbour(list, position, direction, key = Number) {
  if (direction > 0) return list[firstIndex(list, (item) => key(item) > position)] ?? list[0];
  return list[firstIndex(list, (item) => key(item) >= position) - 1] ?? list[list.length - 1];
}

/**
 * Ascending indices as runs [first, last]. `same` can keep two neighbours apart.
 * @param {number[]} indices
 * @param {(one: number, other: number) => boolean} same
 */
export function runs(indices, same = () => true) {
  /** @type {[number, number][]} */
  const found = [];
  for (const index of indices) {
    const run = found.at(-1);
    if (run?.[1] === index - 1 && same(index - 1, index)) run[1] = index;
    else found.push([index, index]);
  }
  return found;
}
