import { jsonBytes } from '../../shared/model/text.ts';

/** Lambda fails an invocation whose reply is over 6 MiB, even when nobody waits for it. */
const MOST_BYTES = 6_000_000;

/** Halves the reply's largest list until the reply fits. `omitted` then counts what each list has lost. */
export function withinLambdaLimit(reply: object): object {
  const fitted: Record<string, unknown> = { ...reply };
  const omitted: Record<string, number> = {};
  while (jsonBytes(fitted) > MOST_BYTES) {
    const [largest] = Object.entries(fitted)
      .flatMap(([name, list]) => (Array.isArray(list) && list.length > 0 ? { name, list, bytes: jsonBytes(list) } : []))
      .sort((a, b) => b.bytes - a.bytes);
    if (!largest) break;
    const { name, list } = largest;
    const kept = Math.floor(list.length / 2);
    omitted[name] = (omitted[name] ?? 0) + list.length - kept;
    Object.assign(fitted, { [name]: list.slice(0, kept), omitted });
  }
  return fitted;
}
