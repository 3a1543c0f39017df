import * as z from 'zod';
import type { Role } from '../model/plan.ts';
import { openObject, sealObject } from './stored-object.ts';

/** Something that Davit would have done in every run from `since` on. `isTold` once that is in the history. */
const wish = z.object({ since: z.number(), isTold: z.boolean().optional() });

const trialNode = z.object({
  uid: z.string().optional(),
  /** Stands for the unneeded taint. */
  unneededSince: z.number().optional(),
  /** Why Davit would keep it, if it is a working node of a managed group. */
  kept: z.object({ group: z.string(), message: z.string() }).optional(),
  removal: wish.optional(),
});

const trialShape = z.object({
  at: z.number(),
  /** What the two ConfigMaps would hold. */
  memory: z.string(),
  status: z.record(z.string(), z.string()),
  nodes: z.record(z.string(), trialNode),
  groups: z.record(z.string(), z.object({ target: z.number(), growth: wish.optional() })),
});

/** All that a dry-run deployment keeps from run to run, as it may not write to the cluster. */
export type Trial = z.infer<typeof trialShape>;
export type Wish = z.infer<typeof wish>;

/** Scaler and reaper keep theirs apart, as a dry run takes no Lease. */
export const trialKey = (role: Role): string => `trial/${role}.json.gz`;

export const sealTrial = (trial: Trial): Uint8Array => sealObject('Trial', trial);

export const openTrial = (key: string, bytes: Uint8Array): Trial => openObject(key, bytes, 'Trial', trialShape);
