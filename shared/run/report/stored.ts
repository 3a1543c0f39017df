import * as z from 'zod';

/** What an earlier run left as JSON in the status ConfigMap. Losing it costs little, so damaged text counts as absent. */
export function readStored<Value>(text: string | undefined, schema: z.ZodType<Value>): Value | undefined {
  try {
    return text ? schema.parse(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

export const readStoredMap = <Value>(text: string | undefined, value: z.ZodType<Value>): Record<string, Value> =>
  readStored(text, z.record(z.string(), value)) ?? {};
