/** Searching sorted lists. */

/** The first index whose item passes a test that turns true once and stays so; the length if none does. */
export function firstIndex(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The items whose key lies between two values, both included. */
export function between(list, low, high, key = (item) => item) {
  return list.slice(
    firstIndex(list, (item) => key(item) >= low),
    firstIndex(list, (item) => key(item) > high),
  );
}

/** The next item after a position (direction 1) or before it (-1), going round at the ends. */
export function neighbour(list, position, direction, key = (item) => item) {
  if (direction > 0) return list[firstIndex(list, (item) => key(item) > position)] ?? list[0];
  return list[firstIndex(list, (item) => key(item) >= position) - 1] ?? list.at(-1);
}

/** Ascending indices as runs [first, last]. `same` can keep two neighbours apart. */
export function runs(indices, same = () => true) {
  const found = [];
  for (const index of indices) {
    const run = found.at(-1);
    if (run?.[1] === index - 1 && same(index - 1, index)) run[1] = index;
    else found.push([index, index]);
  }
  return found;
}
