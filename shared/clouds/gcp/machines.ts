import * as z from 'zod';
import { type Api, allPages } from './api.ts';
import { reading } from './rest.ts';

export const gpusSchema = z.array(z.object({ type: z.string(), count: z.number() }));

export const machineSchema = z.object({
  name: z.string(),
  cpus: z.number().positive(),
  memoryMib: z.number().positive(),
  /** Those that come with the machine type. */
  gpus: gpusSchema,
  isArm: z.boolean(),
  isSharedCore: z.boolean(),
});

export type Machine = z.infer<typeof machineSchema>;

/** `n2` for `n2-standard-4`. A custom type that names no family is an N1. */
export const familyOf = ({ name }: Machine): string => (name.startsWith('custom-') ? 'n1' : name.replace(/-.*/, ''));

/** `t4` for `nvidia-tesla-t4` and for `Nvidia Tesla T4`. */
export const gpuModelOf = (type: string): string =>
  type
    .toLowerCase()
    .replaceAll(' ', '-')
    .replace(/^nvidia-(tesla-)?/, '');

const machineType = z.object({
  guestCpus: z.number(),
  memoryMb: z.number(),
  architecture: z.string().optional(),
  isSharedCpu: z.boolean().default(false),
  accelerators: z.array(z.object({ guestAcceleratorType: z.string(), guestAcceleratorCount: z.number() })).default([]),
});

const ARM_FAMILY = /^[a-z]\d+a-/;

export async function getMachine(api: Api, zone: string, name: string, signal: AbortSignal): Promise<Machine> {
  const [, cpus, memory] = /^(?:(?!g2)\w+-)?custom-(\d+)-(\d+)(?:-ext)?$/.exec(name) ?? [];
  const params = { project: api.project, zone, machineType: name };
  const found = machineType.parse(
    cpus
      ? { guestCpus: Number(cpus), memoryMb: Number(memory) }
      : (await api.compute.machineTypes.get(params, reading(signal))).data,
  );
  return machineOf(name, found);
}

const listed = machineType.extend({
  name: z.string(),
  deprecated: z.object({ state: z.string().optional() }).optional(),
  bundledLocalSsds: z.unknown().optional(),
});
const page = z.object({ items: z.array(listed).default([]), nextPageToken: z.string().optional() });

/** Without those that are on their way out, and those whose local disks or bare metal are billed on top. */
export async function listMachines(api: Api, zone: string, signal: AbortSignal): Promise<Machine[]> {
  const pages = await allPages(page, (pageToken) =>
    api.compute.machineTypes.list({ project: api.project, zone, ...(pageToken && { pageToken }) }, reading(signal)),
  );
  return pages
    .flatMap(({ items }) => items)
    .filter(({ deprecated }) => (deprecated?.state ?? 'ACTIVE') === 'ACTIVE')
    .filter(({ name, bundledLocalSsds }) => !bundledLocalSsds && !/lssd|-metal$/.test(name))
    .map((found) => machineOf(found.name, found));
}

function machineOf(name: string, found: z.infer<typeof machineType>): Machine {
  return {
    name,
    cpus: found.guestCpus,
    memoryMib: found.memoryMb,
    gpus: found.accelerators.map((gpu) => ({ type: gpu.guestAcceleratorType, count: gpu.guestAcceleratorCount })),
    isArm: found.architecture ? found.architecture === 'ARM64' : ARM_FAMILY.test(name),
    isSharedCore: found.isSharedCpu,
  };
}
