import * as z from 'zod';
import { MOST_DEVICES } from './devices.ts';
import { FAILURE_REASONS } from './node-group.ts';
import { CAPACITY_TYPES } from './offering.ts';
import type { Instant } from './time.ts';

/** Goes up only when an older Davit could no longer remove safely from what it understands. */
export const MEMORY_VERSION = 1;

/** Parsing keeps unknown fields, so that a later release's survive. The type omits them, so that a misspelt one does not compile. */
const fields = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> =>
  z.looseObject(shape) as z.ZodType as z.ZodObject<Shape>;

const instant = z.number();
const size = z.int().nonnegative();
const amounts = z.record(z.string(), z.number());

/** A cloud write, recorded before it is sent. Until the cloud shows it or it expires, it counts as done. */
const openWrite = fields({
  kind: z.enum(['grow', 'withdraw', 'remove']),
  at: instant,
  from: size,
  to: size,
  /** The VMs of a `remove`, by `instanceKey`. */
  instances: z.array(z.string()).optional(),
});

const offering = { type: z.string().optional(), capacityType: z.enum(CAPACITY_TYPES).optional() };

/** An order, from before it is sent until its VMs have joined or the cloud has had time to list them. */
const openOrder = fields({
  token: z.string(),
  at: instant,
  count: size,
  /** Kept until the answer, so that it can be sent again. */
  offerings: z.array(fields({ ...offering, zone: z.string() })),
  atomic: z.boolean().optional(),
  /** The answer. */
  vms: z.array(fields({ ...offering, zone: z.string().optional(), providerID: z.string() })).optional(),
});

const backoff = fields({
  until: instant,
  /** Failures in a row; each doubles the wait. */
  level: size,
  failedAt: instant,
  reason: z.enum([...FAILURE_REASONS, 'Timeout', 'NeverJoined']),
  message: z.string(),
  /** The group's quota limits when it failed, so that a raise can end the wait. */
  quotaLimits: amounts.optional(),
});

/** What a pool's member had less of than its offering said. */
const measured = fields({ launchConfig: z.string().optional(), joinedAt: instant, allocatable: amounts });

const attribute = z.union([z.string(), z.number(), z.boolean(), fields({ version: z.string() })]);

const deviceSets = z
  .array(
    fields({
      driver: z.string(),
      count: size.max(MOST_DEVICES),
      attributes: z.record(z.string(), attribute),
      varying: z.record(z.string(), z.array(attribute).readonly()).optional(),
      capacity: z.record(z.string(), z.string()),
      unjudged: z.string().optional(),
    }),
  )
  .readonly();

/** What a group's members showed. It stands in for the template while `launchConfig` stays the same. */
const learnedShape = fields({
  launchConfig: z.string().optional(),
  labels: z.record(z.string(), z.string()),
  taints: z.array(
    fields({
      key: z.string(),
      value: z.string(),
      effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    }),
  ),
  allocatable: amounts,
  capacity: amounts.optional(),
  devices: deviceSets.optional(),
  /** The requests and pod slots of its static pods. */
  staticRequests: amounts.optional(),
  attachLimits: amounts.optional(),
  /** The keys of labels whose value names the node. */
  perNodeLabels: z.array(z.string()).optional(),
  /** The keys of disk drivers' labels that its nodes went without. */
  absentLabels: z.array(z.string()).optional(),
  /** The newest of the nodes that showed it. */
  taughtBy: z.array(z.string()).optional(),
  /** When the newest of them joined. */
  lastJoinedAt: instant.optional(),
});

/** The one VM that `davit verify` asked a group for, until it has gone again. */
const addedVm = fields({
  at: instant,
  /** Until then the command looks at its node. Afterwards any run removes it. */
  keepUntil: instant,
  /** The group's target, its `grewAt` and hashes of its VMs, from before the request. */
  size,
  grewBefore: instant.optional(),
  members: z.array(z.string()),
  /** By `instanceKey`, once it is known. */
  vm: fields({ key: z.string(), createdAt: instant.optional() }).optional(),
  /** It has been taken off the target, so no other VM may be taken for it. */
  undone: z.boolean().optional(),
});

const groupMemory = fields({
  /** The last target seen, at which the group counts while it is unreadable. */
  target: size.optional(),
  /** How much of that target was on its way. */
  coming: size.optional(),
  /** Since when discovery has not listed the group. */
  missedAt: instant.optional(),
  write: openWrite.optional(),
  /** The size that Davit last asked for, whether or not the write arrived. */
  sizedTo: size.optional(),
  /** A growth that the cloud has neither acknowledged nor shown. It may still arrive, so the next one repeats its token. */
  unanswered: fields({
    token: z.string(),
    to: size,
    at: instant,
    /** VMs of an earlier request were still to come. */
    onTop: z.boolean().optional(),
  }).optional(),
  operations: z.array(z.string()).optional(),
  /** Since when part of the target has had no instance. */
  unfilledSince: instant.optional(),
  /** When Davit last asked this group for VMs, by growing it or by replacing one. */
  askedAt: instant.optional(),
  grewAt: instant.optional(),
  deletedAt: instant.optional(),
  removalFailedAt: instant.optional(),
  /** The cloud refused to delete a VM for a lasting reason, so no node is drained until then. */
  removalRefused: fields({ at: instant, until: instant, message: z.string() }).optional(),
  interruptedAt: instant.optional(),
  backoff: backoff.optional(),
  /** By the estimate's cpu, memory and pods. */
  measured: z.record(z.string(), measured).optional(),
  /** The disk drivers' labels that a pool's members did not get, and when the newest of them joined. */
  missed: fields({ labels: z.array(z.string()), joinedAt: instant }).optional(),
  /** The devices and GPUs that members showed, by instance type: a pool's, or a group's from before its launch configuration changed. */
  types: z
    .record(z.string(), fields({ launchConfig: z.string().optional(), devices: deviceSets.optional(), gpus: amounts }))
    .optional(),
  orders: z.array(openOrder).optional(),
  /** By `offeringKey`. */
  offeringBackoffs: z.record(z.string(), backoff).optional(),
  /** The last two times at which an order for spot VMs came short. */
  spotShortAt: z.array(instant).optional(),
  /** The last launch failure after which the target was seen filled. It says nothing about a later gap. */
  pastFailureAt: instant.optional(),
  /** Rounds of reaping since a new member last joined. */
  reaped: fields({ rounds: size, at: instant }).optional(),
  /** Rounds in which new nodes failed in their first hour, and when the newest of those registered. */
  earlyFailures: fields({ rounds: size, createdAt: instant }).optional(),
  /** The size to come back to after sleep, or after a VM was deleted in order to be replaced. */
  owed: fields({ size, at: instant }).optional(),
  /** Set while the group sleeps: the size to wake it to, and when. */
  sleep: fields({ size, until: instant }).optional(),
  /** VMs that Davit protected for a withdrawal, by `instanceKey`. */
  protected: z.array(z.string()).optional(),
  verification: addedVm.optional(),
  /** Nodes that look like members, but that a list with no gap left out. */
  outsiders: z.array(z.string()).optional(),
  learned: learnedShape.optional(),
  /** The cloud's template while VMs are on their way and nothing is learned, so that they count if the group turns unreadable. */
  declared: learnedShape.optional(),
  /** Classes of pods that a new member did not help, with the time until which it is not tried again. */
  unhelped: z.record(z.string(), instant).optional(),
});

/** A VM that is not a Ready node yet. */
const joiningRecord = fields({
  firstSeenAt: instant,
  /** Tells a VM from a later one that reuses its id. */
  createdAt: instant.optional(),
  /** Davit asked for this VM and has never seen it join. */
  asked: z.boolean().optional(),
  /** It has been seen past its time, and its group was backed off for it. */
  overdue: z.boolean().optional(),
  /** It was parked when last seen. */
  parked: z.boolean().optional(),
  /** When it was first seen out of the warm pool. Not every cloud dates a VM anew then. */
  wokeAt: instant.optional(),
  /** Since when the cloud has not listed it. */
  missedAt: instant.optional(),
  /** It had a Node that could not be read when last seen. */
  undecodable: z.boolean().optional(),
});

const drain = fields({
  hadWork: z.boolean(),
  /** The name of the method that began it. */
  method: z.string().optional(),
  /** The fewest pods that it has had left to evict, and when it got there. */
  fewestLeft: size.optional(),
  advancedAt: instant.optional(),
  /** When it was first seen without a pod that matters. */
  emptiedAt: instant.optional(),
});

/** A working node that is to go once the nodes bought for it are Ready. */
const replacement = fields({
  /** The name of the method that chose it. */
  kind: z.enum(['Consolidation', 'Rotation']).or(z.string()),
  at: instant,
  /** A sentence for the node's verdict. */
  cause: z.string(),
  /** New nodes by group. */
  bought: amounts,
});

/** How often each pod of a controller had lately been moved, as of `at`. */
const moveCount = fields({
  perPod: z.number(),
  at: instant,
  /** It had one pod, which with its predecessors had run from `since` on. */
  isLone: z.boolean().optional(),
  since: instant.optional(),
});

/** The groups that have grown for a gang, from `since` on. At `at` it last waited for a node. */
const gangPurchase = fields({
  since: instant,
  at: instant,
  groups: z.array(z.string()),
  /** The other idle nodes that it has counted on. */
  nodes: z.array(z.string()).optional(),
});

const notes = z.record(z.string(), fields({ value: z.unknown(), expiresAt: instant }));

export const memorySchema = fields({
  version: z.int().positive(),
  /** When a run found no memory and began this one. Waits whose clocks were lost with it run from here. */
  startedAt: instant.optional(),
  /** When the scaler last looked for nodes to remove. */
  shrinkCheckedAt: instant.optional(),
  /** When the scaler last read these pods consistently, and not from a cache. */
  confirmedAt: fields({ pending: instant.optional(), running: instant.optional() }).optional(),
  /** The last pod of the last portion, while the pending pods are too much work for one run. */
  plannedUpTo: fields({ priority: z.number(), weight: size, pod: z.string(), at: instant }).optional(),
  groups: z.record(z.string(), groupMemory).default({}),
  /** By `instanceKey`. */
  sightings: z.record(z.string(), joiningRecord).default({}),
  /** Nodes whose drain was cancelled, and pods that came back during one, with the time until which they are left alone. */
  resting: z.record(z.string(), instant).default({}),
  /** Draining nodes by name. Their taints say that they drain; this only adds detail. */
  drains: z.record(z.string(), drain).optional(),
  /** Disruption budgets that have not recovered from Davit's evictions, with the time of the last. */
  spentBudgets: z.record(z.string(), instant).optional(),
  /** By node name. */
  replacing: z.record(z.string(), replacement).optional(),
  /** The gangs that have not started, by `KIND/NAMESPACE/NAME`. */
  gangs: z.record(z.string(), gangPurchase).optional(),
  /**
   * The sum of all work when consolidation last looked, and since when it has been that. `grewAt` is its last rise or
   * new pending pod. If that is absent, it was at `since`.
   */
  workload: fields({ key: z.string(), since: instant, grewAt: instant.optional() }).optional(),
  /** The hourly cost that the last consolidation promised for a workload, until it is seen. */
  consolidation: fields({ workload: z.string(), hourly: z.number(), at: instant, retries: size.optional() }).optional(),
  /** By a hash of the controller's name. */
  moves: z.record(z.string(), moveCount).optional(),
  /** The state of the cluster in which no consolidation was last found. */
  nothingToSwap: fields({ state: z.string(), at: instant }).optional(),
  /** Notices that could not be stored on their Nodes, by `instanceKey`. `at` is when one came, and `dueAt` its own time. */
  notices: z.record(z.string(), fields({ kind: z.string(), at: instant, dueAt: instant.optional() })).optional(),
  /** When Davit first saw each time that a node dated in the future, by `NODE/TIME`. */
  futureTimes: z.record(z.string(), instant).optional(),
  notes: notes.default({}),
  /** The start of the text that this memory replaced, for a person to look at. */
  damaged: z.unknown().optional(),
});

export type Memory = z.infer<typeof memorySchema>;
export type GroupMemory = z.infer<typeof groupMemory>;
export type OpenWrite = z.infer<typeof openWrite>;
export type Measured = z.infer<typeof measured>;
export type OpenOrder = z.infer<typeof openOrder>;
export type AddedVm = z.infer<typeof addedVm>;
export type Backoff = z.infer<typeof backoff>;
export type LearnedShape = z.infer<typeof learnedShape>;
export type JoiningRecord = z.infer<typeof joiningRecord>;
export type Drain = z.infer<typeof drain>;
export type Replacement = z.infer<typeof replacement>;
export type GangPurchase = z.infer<typeof gangPurchase>;
export type Notes = z.infer<typeof notes>;

/** A live run passes `startedAt`. A plan from files that hold no memory does not, and goes by the objects' own clocks. */
export function blankMemory(startedAt?: Instant): Memory {
  return { version: MEMORY_VERSION, startedAt, groups: {}, sightings: {}, resting: {}, notes: {} };
}

export const isFromNewerDavit = (memory: Memory): boolean => memory.version > MEMORY_VERSION;

/** A field set to undefined is dropped when the memory is stored. */
export function withGroupMemory(memory: Memory, group: string, change: Partial<GroupMemory>): Memory {
  return { ...memory, groups: { ...memory.groups, [group]: { ...memory.groups[group], ...change } } };
}
