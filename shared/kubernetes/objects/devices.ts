import * as z from 'zod';
import {
  type Attribute,
  type ClaimSpec,
  type Device,
  type DeviceClaim,
  type DeviceClass,
  type DeviceOption,
  type DeviceSlice,
  type Devices,
  deviceId,
} from '../../model/devices.ts';
import { compareText } from '../../model/text.ts';
import { flag, instantOf, isMap, listOf, name, namespaceOf, part, size, text, time } from './fields.ts';
import { toleration } from './pod-schema.ts';
import { tolerationsOf } from './pod-spec.ts';
import { nodeSelector, toNodeSelector } from './selectors.ts';

const isSet = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);

/**
 * Later versions of Kubernetes add fields that decide who gets a device. So of a field that is neither in `shape`
 * nor known to be `harmless`, the name is kept under `unjudged`, and its content is not.
 */
function judged<Shape extends z.ZodRawShape>(shape: Shape, ...harmless: string[]) {
  const schema = z.object({ ...shape, unjudged: text.nullish() });
  return z.preprocess((written) => {
    if (!isMap(written)) return written;
    const isLater = (key: string): boolean => !Object.hasOwn(schema.shape, key) && !harmless.includes(key);
    const unjudged = Object.keys(written).find((key) => isLater(key) && isSet(written[key]));
    return unjudged ? { ...written, unjudged } : written;
  }, schema);
}

const firstUnjudged = (...parts: ({ unjudged?: string | null } | null | undefined)[]): string | undefined =>
  parts.find((each) => each?.unjudged)?.unjudged ?? undefined;

const selectors = listOf(judged({ cel: part({ expression: text }) }));

const expressionsOf = (written: z.infer<typeof selectors>): string[] =>
  (written ?? []).flatMap(({ cel }) => cel?.expression ?? []);

export const deviceClassSchema = z.object({
  metadata: z.object({ name, creationTimestamp: time.nullish() }),
  spec: judged({ selectors, extendedResourceName: text.nullish() }, 'config').nullish(),
});

/** JSON rounds what lies beyond 53 bits. */
const int64 = text.refine((spelling) => /^-?\d{1,19}$/.test(spelling), 'expected a whole number').transform(Number);

const attribute = judged({
  int: int64.nullish(),
  bool: flag.nullish(),
  string: text.nullish(),
  version: text.nullish(),
});

const device = judged(
  {
    name,
    attributes: z.record(z.string(), attribute).nullish(),
    capacity: z.record(z.string(), judged({ value: text })).nullish(),
    taints: listOf(z.object({ key: text, value: text.nullish(), effect: text })),
  },
  // These delay a pod's binding, and do not decide whether it fits.
  'bindingConditions',
  'bindingFailureConditions',
  'bindsToNode',
);

export const sliceSchema = z.object({
  metadata: z.object({ name }),
  spec: judged({
    driver: name,
    pool: z.object({ name, generation: int64.nullish(), resourceSliceCount: size.nullish() }),
    nodeName: text.nullish(),
    nodeSelector,
    allNodes: flag.nullish(),
    devices: listOf(device),
  }),
});

const option = {
  deviceClassName: name,
  selectors,
  allocationMode: text.nullish(),
  count: int64.refine((count) => count >= 0, 'expected a whole number of at least 0').nullish(),
  tolerations: listOf(toleration),
};

const request = judged({
  name,
  exactly: judged({ ...option, adminAccess: flag.nullish() }).nullish(),
  firstAvailable: listOf(judged({ ...option, name })),
});

const constraint = judged({ requests: listOf(text), matchAttribute: text.nullish() });

const claimSpec = judged({
  devices: judged({ requests: listOf(request), constraints: listOf(constraint) }, 'config').nullish(),
}).nullish();

const namespaced = { name, namespace: text.nullish() };

export const deviceClaimSchema = z.object({
  metadata: z.object({
    ...namespaced,
    deletionTimestamp: time.nullish(),
    ownerReferences: listOf(z.object({ kind: text, name, uid: text.nullish(), controller: flag.nullish() })),
  }),
  spec: claimSpec,
  status: part({
    allocation: part({
      devices: part({
        results: listOf(z.object({ driver: name, pool: name, device: name, adminAccess: flag.nullish() })),
      }),
      nodeSelector,
    }),
    reservedFor: listOf(z.object({ apiGroup: text.nullish(), resource: text, name })),
  }),
});

export const claimTemplateSchema = z.object({ metadata: z.object(namespaced), spec: z.object({ spec: claimSpec }) });

function toDeviceClass({ metadata, spec }: z.infer<typeof deviceClassSchema>): DeviceClass {
  return {
    name: metadata.name,
    createdAt: instantOf(metadata.creationTimestamp) ?? 0,
    selectors: expressionsOf(spec?.selectors),
    resource: spec?.extendedResourceName || undefined,
    unjudged: firstUnjudged(spec, ...(spec?.selectors ?? [])),
  };
}

const toAttribute = ({ int, bool, string, version }: z.infer<typeof attribute>): Attribute =>
  int ?? bool ?? (version ? { version } : (string ?? ''));

function toDevice(written: z.infer<typeof device>, slice: z.infer<typeof sliceSchema>['spec']): Device {
  const [attributes, capacity] = [Object.entries(written.attributes ?? {}), Object.entries(written.capacity ?? {})];
  const taints = written.taints?.flatMap(
    ({ key, value, effect }): NonNullable<Device['taints']> =>
      effect === 'NoSchedule' || effect === 'NoExecute' ? [{ key, value: value ?? '', effect }] : [],
  );
  return {
    name: written.name,
    driver: slice.driver,
    attributes: Object.fromEntries(attributes.map(([key, value]) => [key, toAttribute(value)])),
    capacity: Object.fromEntries(capacity.map(([key, { value }]) => [key, value])),
    taints,
    unjudged: firstUnjudged(written, slice, ...[...attributes, ...capacity].map(([, value]) => value)),
  };
}

function toSlice({ spec }: z.infer<typeof sliceSchema>): DeviceSlice {
  return {
    driver: spec.driver,
    pool: spec.pool.name,
    generation: spec.pool.generation ?? 0,
    sliceCount: spec.pool.resourceSliceCount ?? 1,
    nodeName: spec.nodeName || undefined,
    nodeSelector: toNodeSelector(spec.nodeSelector),
    devices: (spec.devices ?? []).map((each) => toDevice(each, spec)),
  };
}

type WrittenOption = NonNullable<z.infer<typeof request>['exactly']> & { name: string };

const optionsOf = ({ name, exactly, firstAvailable }: z.infer<typeof request>): WrittenOption[] =>
  exactly ? [{ ...exactly, name }] : (firstAvailable ?? []).map((each) => ({ ...each, name: `${name}/${each.name}` }));

const toOption = (written: WrittenOption): DeviceOption => ({
  name: written.name,
  className: written.deviceClassName,
  selectors: expressionsOf(written.selectors),
  count: written.allocationMode === 'All' ? 'All' : written.count || 1,
  adminAccess: written.adminAccess || undefined,
  tolerations: written.tolerations?.length ? tolerationsOf(written) : undefined,
});

function toClaimSpec(spec: z.infer<typeof claimSpec>): ClaimSpec {
  const [requests, constraints] = [spec?.devices?.requests ?? [], spec?.devices?.constraints ?? []];
  const options = requests.map(optionsOf);
  const inner = options.flat().flatMap((each) => [each, ...(each.selectors ?? [])]);
  const mode = options.flat().find(({ allocationMode: mode }) => mode && mode !== 'All' && mode !== 'ExactCount');
  return {
    requests: options.map((each) => each.map(toOption)),
    constraints: constraints.map((each) => ({ requests: each.requests ?? [], attribute: each.matchAttribute ?? '' })),
    unjudged:
      firstUnjudged(spec, spec?.devices, ...requests, ...constraints, ...inner) ??
      (mode && `allocationMode ${mode.allocationMode}`) ??
      (options.some(({ length }) => length === 0) ? 'a request without exactly or firstAvailable' : undefined),
  };
}

function toDeviceClaim({ metadata, spec, status }: z.infer<typeof deviceClaimSchema>): DeviceClaim {
  const namespace = namespaceOf(metadata);
  const owner = metadata.ownerReferences?.find(({ kind, controller }) => kind === 'Pod' && controller);
  const results = status?.allocation?.devices?.results?.filter(({ adminAccess }) => !adminAccess) ?? [];
  return {
    id: `${namespace}/${metadata.name}`,
    spec: toClaimSpec(spec),
    isDeleted: Boolean(metadata.deletionTimestamp),
    owner: owner && { name: owner.name, uid: owner.uid || undefined },
    allocation: status?.allocation
      ? {
          devices: results.map(({ driver, pool, device }) => deviceId(driver, pool, device)),
          nodeSelector: toNodeSelector(status.allocation.nodeSelector),
        }
      : undefined,
    reservedFor: (status?.reservedFor ?? []).map(({ apiGroup, resource, name }) =>
      resource === 'pods' && !apiGroup ? `${namespace}/${name}` : `${resource}:${name}`,
    ),
  };
}

interface WrittenDevices {
  readonly DeviceClass: readonly z.infer<typeof deviceClassSchema>[];
  readonly ResourceSlice: readonly z.infer<typeof sliceSchema>[];
  readonly ResourceClaim: readonly z.infer<typeof deviceClaimSchema>[];
  readonly ResourceClaimTemplate: readonly z.infer<typeof claimTemplateSchema>[];
}

/** Undefined without any such object, which is also how a cluster looks that withholds them. */
export function toDevices(written: WrittenDevices): Devices | undefined {
  const devices: Devices = {
    classes: written.DeviceClass.map(toDeviceClass),
    // Devices are tried in this order, which must not be that of the input.
    slices: written.ResourceSlice.toSorted((a, b) => compareText(a.metadata.name, b.metadata.name)).map(toSlice),
    claims: written.ResourceClaim.map(toDeviceClaim),
    templates: written.ResourceClaimTemplate.map(({ metadata, spec }) => ({
      id: `${namespaceOf(metadata)}/${metadata.name}`,
      spec: toClaimSpec(spec.spec),
    })),
  };
  return Object.values(devices).some(({ length }) => length > 0) ? devices : undefined;
}
