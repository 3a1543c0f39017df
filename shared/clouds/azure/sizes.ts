import type { ResourceSku } from '@azure/arm-compute';
import * as z from 'zod';
import { HOUR } from '../../model/time.ts';
import type { Notebook } from '../common/notebook.ts';
import type { Arm } from './arm.ts';
import { sameName } from './names.ts';

const vmSize = z.object({
  name: z.string(),
  family: z.string(),
  /** What quotas count. A constrained size offers fewer `cores`. */
  quotaCores: z.number().positive(),
  cores: z.number().positive(),
  gibibytes: z.number().positive(),
  gpus: z.number(),
  arch: z.enum(['amd64', 'arm64']),
});

export type VmSize = z.infer<typeof vmSize>;

export function sizeOf({ name, family, capabilities }: ResourceSku): z.ZodSafeParseResult<VmSize> {
  const read = (key: string): string | undefined => capabilities?.find((entry) => entry.name === key)?.value;
  return vmSize.safeParse({
    name,
    family,
    quotaCores: Number(read('vCPUs')),
    cores: Number(read('vCPUsAvailable') ?? read('vCPUs')),
    gibibytes: Number(read('MemoryGB')),
    gpus: Number(read('GPUs') ?? 0),
    arch: sameName(read('CpuArchitectureType'), 'Arm64') ? 'arm64' : 'amd64',
  });
}

export async function listSizes({ compute }: Arm, region: string): Promise<ResourceSku[]> {
  const skus = await Array.fromAsync(compute.resourceSkus.list({ filter: `location eq '${region}'` }));
  return skus.filter(({ resourceType }) => resourceType === 'virtualMachines');
}

export type SizeFinder = (region: string, name: string) => Promise<VmSize | null>;

/** Azure only lists a whole region, which is megabytes: so once per discovery at most, and rarely at all. */
export function sizeFinder(arm: Arm, notebook: Notebook): SizeFinder {
  const catalogues = new Map<string, Promise<ResourceSku[]>>();
  async function ask(region: string, name: string): Promise<VmSize | null> {
    const catalogue = catalogues.get(region) ?? listSizes(arm, region);
    catalogues.set(region, catalogue);
    const sku = (await catalogue).find((sku) => sameName(sku.name, name));
    const size = sku && sizeOf(sku);
    if (size?.error) throw size.error;
    return size?.data ?? null;
  }
  return (region, name) =>
    notebook.recall(`size/${region}/${name.toLowerCase()}`, vmSize.nullable(), 24 * HOUR, () => ask(region, name));
}
