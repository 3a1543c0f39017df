/** At least the steps that an RE2 pattern will have. Repeats multiply only around a group, and RE2 lets them reach 1000. */
export function stepsToCompile(pattern: string): number {
  const counts = [...pattern.matchAll(/(\d{1,4}),?\}/g)].map(([, times]) => Math.max(1, Number(times)));
  if (!pattern.includes('){')) return counts.reduce((sum, times) => sum + times, pattern.length);
  return pattern.length * counts.reduce((product, times) => Math.min(product * times, 1000), 1);
}
