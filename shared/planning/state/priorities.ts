import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { RE2JS } from 're2js';
import * as z from 'zod';
import { sumOf } from '../../model/sum.ts';
import { truncate } from '../../model/text.ts';
import { obtain } from '../../scheduling/maps.ts';
import { stepsToCompile } from '../../scheduling/patterns.ts';
import type { PlanInput } from './input.ts';

const prioritiesSchema = z.record(z.string().regex(/^[+-]?\d+$/), z.array(z.string()), {
  error: 'expected a map from whole numbers to lists of patterns',
});

export interface Priorities {
  /** 0 for a group that nothing matches; higher is preferred. */
  rankOf(group: string): number;
  /** Why the ConfigMap cannot be read. No group is then preferred. */
  readonly fault?: string;
}

const MOST_PATTERNS = 5000;

/** About one for each character of a pattern, with repeats such as `x{1000}` written out. Each takes a kilobyte to compile. */
const MOST_STEPS = 100_000;

function compileAll(tiers: readonly string[][]): RE2JS[][] {
  let steps = 0;
  function compile(pattern: string): RE2JS {
    if (steps + stepsToCompile(pattern) > MOST_STEPS)
      throw new Error(`its patterns have over ${MOST_STEPS} characters once their repeats are written out`);
    const compiled = RE2JS.compile(pattern);
    steps += compiled.programSize();
    return compiled;
  }
  return tiers.map((patterns) => patterns.map(compile));
}

/** Lowest priority first. Every scalar is read as text, as a pattern such as `2024` is meant. */
function readTiers(text: string): RE2JS[][] {
  const written = load(text, { schema: FAILSAFE_SCHEMA });
  // Aliases can repeat a fault a million times, and the schema would describe each.
  const lists = typeof written === 'object' && written !== null ? Object.values(written) : [];
  const patterns = sumOf(lists, (list) => (Array.isArray(list) ? list.length : 1));
  if (patterns > MOST_PATTERNS) throw new Error(`it has over ${MOST_PATTERNS} patterns, those of aliases included`);
  const read = prioritiesSchema.safeParse(written);
  if (!read.success) {
    throw new Error(read.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
  }
  const tiers = Object.entries(read.data).sort(([a], [b]) => Number(a) - Number(b));
  return compileAll(tiers.map(([, tier]) => tier));
}

export function readPriorities({ settings, snapshot }: PlanInput): Priorities {
  const text = settings.expander.includes('priority') ? snapshot.priorities : undefined;
  try {
    const tiers = text === undefined ? [] : readTiers(text);
    const ranks = new Map<string, number>();
    const rank = (group: string): number =>
      1 + tiers.findLastIndex((patterns) => patterns.some((pattern) => pattern.matcher(group).find()));
    const rankOf = (group: string): number => obtain(ranks, group, () => rank(group));
    return { rankOf };
  } catch (error) {
    const cause = truncate((error instanceof Error ? error.message : String(error)).split('\n')[0] ?? '', 200);
    return { rankOf: () => 0, fault: cause };
  }
}
