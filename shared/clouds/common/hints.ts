import {
  DEVICE_HINT_FORM,
  DEVICES_TAG,
  type DeviceHint,
  parseDeviceHint,
  withHintedDevices,
} from '../../model/device-hint.ts';
import type { NodeShape, Taint } from '../../model/node.ts';
import type { Finding } from '../../model/plan.ts';
import { parseAmount } from '../../model/quantity.ts';
import { parseNumber } from '../../model/settings/values.ts';
import { warning } from './advice.ts';

/** The tag or label that overrides the cloud's price for one of a group's VMs. */
export const PRICE_TAG = 'davit-hourly-price';

/** One of Cluster Autoscaler's template hints, with the cloud's own encoding of its key undone. */
export interface Hint {
  /** `label`, `taint`, `resources` or `autoscaling-options`. */
  readonly kind: string;
  readonly key: string;
  /** For a taint, `value:Effect`. */
  readonly value: string;
  /** Where a person finds it, such as `tag k8s.io/...`. */
  readonly source: string;
}

export interface Hints extends NodeShape {
  readonly deviceHint?: DeviceHint;
  readonly options: Readonly<Record<string, string>>;
  readonly advice: readonly Finding[];
}

export function malformed(group: string, source: string, value: string, expected: string): Finding {
  const message = `Group ${group} has ${source} with the value ${JSON.stringify(value)}, which is ignored.`;
  return warning(group, 'MalformedHint', message, `Write it as ${expected}.`);
}

/** As the APIs of EKS and GKE spell them. */
export const TAINT_EFFECTS: Readonly<Record<string, Taint['effect']>> = {
  NO_SCHEDULE: 'NoSchedule',
  PREFER_NO_SCHEDULE: 'PreferNoSchedule',
  NO_EXECUTE: 'NoExecute',
};

function parseTaint(key: string, text: string): Taint | undefined {
  const [, value = '', effect] = /^(?:(.*):)?(NoSchedule|PreferNoSchedule|NoExecute)$/.exec(text.trim()) ?? [];
  return effect ? { key, value, effect: effect as Taint['effect'] } : undefined;
}

/** `devicesTag` is the value of the group's `DEVICES_TAG`. */
export function readHints(group: string, hints: Iterable<Hint>, devicesTag?: string): Hints {
  const labels: Record<string, string> = {};
  const allocatable: Record<string, number> = {};
  const options: Record<string, string> = {};
  const taints: Taint[] = [];
  const advice: Finding[] = [];
  for (const { kind, key, value, source } of hints) {
    const reject = (expected: string): number => advice.push(malformed(group, source, value, expected));
    if (key === '') reject('a hint with a key after its kind');
    else if (kind === 'label') labels[key] = value;
    else if (kind === 'autoscaling-options') options[key.toLowerCase()] = value;
    else if (kind === 'taint') {
      const taint = parseTaint(key, value);
      if (taint) taints.push(taint);
      else reject('VALUE:EFFECT, such as true:NoSchedule');
    } else if (kind === 'resources') {
      const amount = parseAmount(key, value);
      if (amount === undefined) reject('a quantity, such as 4 or 100Gi');
      else allocatable[key] = amount;
    } else reject('a hint of kind label, taint, resources or autoscaling-options');
  }
  const deviceHint = devicesTag === undefined ? undefined : parseDeviceHint(devicesTag);
  if (devicesTag !== undefined && !deviceHint) advice.push(malformed(group, DEVICES_TAG, devicesTag, DEVICE_HINT_FORM));
  return { labels, taints, allocatable, options, advice, ...(deviceHint && { deviceHint }) };
}

/** Later shapes win, label by label, taint by taint and resource by resource. */
export function overlay(base: NodeShape, ...others: Partial<Hints>[]): NodeShape {
  const shapes = [base, ...others];
  const taints = shapes.flatMap((shape) => shape.taints ?? []);
  const shape = {
    labels: Object.assign({}, ...shapes.map((shape) => shape.labels)),
    taints: [...new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint])).values()],
    allocatable: Object.assign({}, ...shapes.map((shape) => shape.allocatable)),
    capacity: base.capacity,
  };
  return withHintedDevices(shape, others.at(-1)?.deviceHint);
}

export function readPriceTag(group: string, value: string | undefined): { price?: number; advice: Finding[] } {
  if (value === undefined) return { advice: [] };
  const price = parseNumber(value.trim(), 0, 100_000);
  return price === undefined
    ? { advice: [malformed(group, PRICE_TAG, value, 'a number, such as 0.192')] }
    : { price, advice: [] };
}
