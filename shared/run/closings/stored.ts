import type * as z from 'zod';

/** What an earlier run left as JSON in the status ConfigMap. Damaged text counts as absent. */
export function readStored<Value>(text: string | undefined, schema: z.ZodType<Value>): Value | undefined {
  try {
    return text ? schema.parse(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

export const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
