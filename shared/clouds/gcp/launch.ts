import type { Pool } from './gke.ts';
import type { Machine } from './machines.ts';
import type { Template } from './templates.ts';

/** All that decides what a group's next VM is. */
export interface Launch {
  readonly template: Template;
  readonly machine: Machine;
  readonly pool: Pool | undefined;
  readonly region: string;
  readonly zones: readonly string[];
}

/** GKE repeats a machine type's own GPUs in the template, so the two are never added up. */
export const gpusOf = ({ template, machine }: Launch): Machine['gpus'] =>
  (template.gpus.length > 0 ? template.gpus : machine.gpus).filter(({ type }) => type.startsWith('nvidia-'));

export const isSpot = ({ template }: Pick<Launch, 'template'>): boolean => template.provisioning !== 'standard';

export function osOf({ template, pool }: Pick<Launch, 'template' | 'pool'>): string {
  const isWindows = template.isWindows || /^windows/i.test(pool?.config.imageType ?? '');
  return template.kubeEnv.os ?? (isWindows ? 'windows' : 'linux');
}
