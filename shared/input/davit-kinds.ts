import * as z from 'zod';
import { figure, flag, name, text, time } from '../kubernetes/objects/fields.ts';
import { type Memory, memorySchema } from '../model/memory.ts';
import type { WrittenSettings } from '../model/settings/settings.ts';
import type { CloudView } from '../model/snapshot.ts';
import type { Instant } from '../model/time.ts';
import { maybe, nodeGroupSchema, writeInstant, writeNodeGroup } from './node-group.ts';
import { poolSchema, writePool } from './pool.ts';

export const DAVIT_VERSION = 'davit/v1';

const metadata = z.object({ name });

export const DAVIT_KINDS = {
  Capture: z.object({
    spec: maybe(
      z.strictObject({
        takenAt: maybe(time),
        endpointFromCloud: maybe(flag),
        goneInstances: maybe(z.array(name)),
      }),
    ),
  }),
  Config: z.object({ spec: maybe(z.record(z.string(), z.unknown())) }),
  Memory: z.object({ spec: memorySchema }),
  Quota: z.object({ metadata, spec: z.strictObject({ used: figure, limit: figure }) }),
  NodeGroup: nodeGroupSchema,
  Pool: poolSchema,
  UnreadableGroup: z.object({ metadata, spec: z.strictObject({ message: text }) }),
  OddObject: z.object({
    spec: z.strictObject({
      kind: name,
      namespace: maybe(text),
      name,
      node: maybe(text),
      providerID: maybe(text),
      message: text,
    }),
  }),
};

export type DavitKind = keyof typeof DAVIT_KINDS;

export const isDavitKind = (kind: string): kind is DavitKind => Object.hasOwn(DAVIT_KINDS, kind);

export interface DavitSide {
  readonly takenAt: Instant;
  readonly cloud: CloudView;
  readonly endpointFromCloud: boolean;
  readonly memory: Memory;
  readonly config: WrittenSettings;
}

const document = (kind: DavitKind, spec: object, named?: string): object => ({
  apiVersion: DAVIT_VERSION,
  kind,
  metadata: named === undefined ? undefined : { name: named },
  spec,
});

/** Everything in a snapshot that is not a Kubernetes object. */
export function writeDavitSide({ takenAt, cloud, endpointFromCloud, memory, config }: DavitSide): object[] {
  return [
    document('Capture', { takenAt: writeInstant(takenAt), endpointFromCloud, goneInstances: cloud.goneInstances }),
    document('Config', config),
    document('Memory', memory),
    ...cloud.quotas.map((quota) => document('Quota', { used: quota.used, limit: quota.limit }, quota.name)),
    ...cloud.groups.map((group) => (group.isPool ? writePool(group) : writeNodeGroup(group))),
    ...cloud.unreadableGroups.map((group) => document('UnreadableGroup', { message: group.message }, group.name)),
  ];
}
