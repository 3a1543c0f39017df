import { FAILSAFE_SCHEMA, loadAll, YAMLException } from 'js-yaml';
import * as z from 'zod';
import type { Finding } from '../../model/plan.ts';
import { parseAmount } from '../../model/quantity.ts';
import { parseNumber } from '../../model/settings/values.ts';
import { type Hint, type Hints, malformed, readHints } from '../common/hints.ts';

const VARIABLES = [
  'node_labels',
  'node_taints',
  'extended_resources',
  'autoscaling_options',
  'kube_reserved',
  'evictionHard',
  'os',
  'arch',
  'ephemeral_storage_local_ssd_count',
  'max_pods',
] as const;

/** All that Davit keeps of a template's `kube-env`, the rest of which can hold keys. */
export const kubeEnvSchema = z.partialRecord(z.enum([...VARIABLES, 'unreadable']), z.string());
export type KubeEnv = z.infer<typeof kubeEnvSchema>;

const documentSchema = z
  .object({
    AUTOSCALER_ENV_VARS: z.string(),
    NODE_LABELS: z.string(),
    NODE_TAINTS: z.string(),
    KUBELET_TEST_ARGS: z.string(),
    KUBELET_ARGS: z.string(),
  })
  .partial();

function pairsOf(text: string | undefined, separator: string): [string, string][] {
  const entries = (text ?? '').split(separator).filter((entry) => entry.trim() !== '');
  return entries.map((entry) => {
    const [key = '', value = ''] = entry.split(/[=<](.*)/s);
    return [key.trim(), value.trim()];
  });
}

export function parseKubeEnv(text: string): KubeEnv {
  try {
    const [document] = loadAll(text, { schema: FAILSAFE_SCHEMA, json: true });
    return variablesOf(documentSchema.parse(document || {}));
  } catch (error) {
    // Only the place of a fault is told: the parser's message would quote the text around it.
    const line = error instanceof YAMLException ? error.mark?.line : undefined;
    return { unreadable: line === undefined ? 'not a map of names to text' : `a fault in line ${line + 1}` };
  }
}

function variablesOf(env: z.infer<typeof documentSchema>): KubeEnv {
  const flags = `${env.KUBELET_TEST_ARGS} ${env.KUBELET_ARGS}`;
  const flag = (name: string): string | undefined => new RegExp(`--${name}[= ](\\S+)`).exec(flags)?.[1];
  const found: Record<string, string | undefined> = {
    node_labels: env.NODE_LABELS ?? flag('node-labels'),
    node_taints: env.NODE_TAINTS ?? flag('register-with-taints'),
    kube_reserved: flag('kube-reserved'),
    max_pods: flag('max-pods'),
    ...Object.fromEntries(pairsOf(env.AUTOSCALER_ENV_VARS, ';')),
  };
  return Object.fromEntries(VARIABLES.filter((name) => found[name]).map((name) => [name, found[name]]));
}

function hintsIn(env: KubeEnv, variable: keyof KubeEnv, kind: string): Hint[] {
  // A taint without a value reads `key:Effect`.
  const text = kind === 'taint' ? env[variable]?.replaceAll(/(^|,)([^=,:]+):/g, '$1$2=:') : env[variable];
  return pairsOf(text, ',').map(([key, value]) => ({ kind, key, value, source: `${key} in kube-env’s ${variable}` }));
}

export interface Declared extends Hints {
  readonly reserved: Hints['allocatable'];
  /** The hard eviction threshold of a resource, if the template sets one. */
  evictionOf(resource: 'memory' | 'ephemeral-storage', capacity: number): number | undefined;
}

const SIGNALS = { memory: 'memory.available', 'ephemeral-storage': 'nodefs.available' };

function parseThreshold(text: string, capacity: number): number | undefined {
  if (!text.endsWith('%')) return parseAmount('memory', text);
  const percent = parseNumber(text.slice(0, -1), 0, 100);
  return percent === undefined ? undefined : (capacity * percent) / 100;
}

export function readKubeEnv(group: string, env: KubeEnv, devicesTag?: string): Declared {
  const hints = readHints(
    group,
    [
      ...hintsIn(env, 'node_labels', 'label'),
      ...hintsIn(env, 'node_taints', 'taint'),
      ...hintsIn(env, 'extended_resources', 'resources'),
      ...hintsIn(env, 'autoscaling_options', 'autoscaling-options'),
    ],
    devicesTag,
  );
  const reserved = readHints(group, hintsIn(env, 'kube_reserved', 'resources'));
  const thresholds = new Map(pairsOf(env.evictionHard, ','));

  const advice: Finding[] = [...hints.advice, ...reserved.advice];
  if (env.unreadable) advice.push(malformed(group, 'metadata kube-env', env.unreadable, 'YAML'));
  for (const [signal, text] of thresholds) {
    if (parseThreshold(text, 0) !== undefined) continue;
    advice.push(malformed(group, `${signal} in kube-env’s evictionHard`, text, 'a quantity or a percentage'));
  }
  return {
    ...hints,
    advice,
    reserved: reserved.allocatable,
    evictionOf: (resource, capacity) => parseThreshold(thresholds.get(SIGNALS[resource]) ?? '', capacity),
  };
}
