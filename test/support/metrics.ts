/** A sink that keeps each push, to be sent on or looked at. */
export function recordingSink() {
  const pushes = [];
  const sink = { push: async (samples, at) => void pushes.push({ samples, at }) };
  const matching = (name, labels) => (sample) =>
    sample.name === name && Object.entries(labels).every(([key, value]) => sample.labels[key] === value);

  /** The sum of the matching series in each push that has one. */
  const values = (name, labels = {}) =>
    pushes
      .map(({ samples }) => samples.filter(matching(name, labels)).map(({ value }) => value))
      .filter((found) => found.length > 0)
      .map((found) => found.reduce((sum, value) => (sum === 'Stale' ? value : value === 'Stale' ? sum : sum + value)));
  return { sink, pushes, values, last: (name, labels?) => values(name, labels).at(-1) };
}
