import * as z from 'zod';
import { DEVICES_TAG } from '../../model/device-hint.ts';
import { PRICE_TAG } from '../common/hints.ts';
import type { Api } from './api.ts';
import { kubeEnvSchema, parseKubeEnv } from './kube-env.ts';
import { gpusSchema } from './machines.ts';
import { reading } from './rest.ts';
import { lastSegment } from './scope.ts';

/** What Davit needs of an instance template, small enough for its memory. */
export const templateSchema = z.object({
  machineType: z.string(),
  gpus: gpusSchema,
  provisioning: z.enum(['standard', 'spot', 'preemptible']),
  isFlexStart: z.boolean().optional(),
  threadsPerCore: z.number().optional(),
  /** The boot disk first. */
  disks: z.array(z.object({ type: z.string(), gib: z.number() })),
  externalAddresses: z.number(),
  isWindows: z.boolean(),
  kubeEnv: kubeEnvSchema,
  priceTag: z.string().optional(),
  devicesTag: z.string().optional(),
  /** The cluster that the template says it is for. */
  cluster: z.string().optional(),
  isGke: z.boolean(),
  isControlPlane: z.boolean(),
});

export type Template = z.infer<typeof templateSchema>;

const disk = z.object({
  boot: z.boolean().default(false),
  initializeParams: z
    .object({
      diskSizeGb: z.coerce.number().default(0),
      diskType: z.string().default(''),
      sourceImage: z.string().default(''),
    })
    .prefault({}),
});

const propertiesSchema = z.object({
  machineType: z.string(),
  labels: z.record(z.string(), z.string()).default({}),
  metadata: z
    .object({ items: z.array(z.object({ key: z.string(), value: z.string().default('') })).default([]) })
    .prefault({}),
  guestAccelerators: z.array(z.object({ acceleratorType: z.string(), acceleratorCount: z.number() })).default([]),
  scheduling: z.object({ preemptible: z.boolean(), provisioningModel: z.string() }).partial().prefault({}),
  advancedMachineFeatures: z.object({ threadsPerCore: z.number().optional() }).prefault({}),
  disks: z.array(disk).default([]),
  networkInterfaces: z.array(z.object({ accessConfigs: z.array(z.unknown()).default([]) })).default([]),
});

function digest({ labels, scheduling, ...properties }: z.infer<typeof propertiesSchema>): Template {
  const metadata = new Map(properties.metadata.items.map(({ key, value }) => [key, value]));
  const disks = properties.disks.toSorted((a, b) => Number(b.boot) - Number(a.boot)).map((d) => d.initializeParams);
  const older = scheduling.preemptible ? 'preemptible' : 'standard';
  return {
    machineType: lastSegment(properties.machineType),
    gpus: properties.guestAccelerators.map((gpu) => ({
      type: lastSegment(gpu.acceleratorType),
      count: gpu.acceleratorCount,
    })),
    provisioning: scheduling.provisioningModel === 'SPOT' ? 'spot' : older,
    isFlexStart: scheduling.provisioningModel === 'FLEX_START',
    threadsPerCore: properties.advancedMachineFeatures.threadsPerCore,
    disks: disks.map(({ diskType, diskSizeGb }) => ({ type: lastSegment(diskType), gib: diskSizeGb })),
    externalAddresses: properties.networkInterfaces.flatMap(({ accessConfigs }) => accessConfigs).length,
    isWindows: /projects\/(gke-)?windows-/.test(disks[0]?.sourceImage ?? ''),
    kubeEnv: parseKubeEnv(metadata.get('kube-env') ?? ''),
    // A label cannot hold a point.
    priceTag: metadata.get(PRICE_TAG) ?? labels[PRICE_TAG]?.replace(/(?<=\d)[_-]/, '.'),
    devicesTag: metadata.get(DEVICES_TAG),
    cluster: metadata.get('cluster-name') ?? labels['goog-k8s-cluster-name'] ?? labels['k8s-io-cluster-name'],
    isGke: 'goog-gke-node' in labels || metadata.has('cluster-uid'),
    isControlPlane: 'k8s-io-role-control-plane' in labels || 'k8s-io-role-master' in labels,
  };
}

export async function getTemplate(api: Api, url: string, signal: AbortSignal): Promise<Template> {
  const [, project = api.project, region] = /projects\/([^/]+)\/(?:global|regions\/([^/]+))\//.exec(url) ?? [];
  const params = { project, instanceTemplate: lastSegment(url) };
  const { data } = await (region
    ? api.compute.regionInstanceTemplates.get({ ...params, region }, reading(signal))
    : api.compute.instanceTemplates.get(params, reading(signal)));
  return digest(propertiesSchema.parse(data.properties));
}
