import { advise } from '../../../shared/explain/advice/advise.ts';
import { GIBIBYTE } from '../../../shared/model/quantity.ts';
import { group, pod } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';

export const PINNED = { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' };
export const SCRATCH = { volumes: [{ name: 'tmp', emptyDir: {} }] };

/** Nodes of 4 cores at 730 a month. */
export const workers = (nodes, more = {}) => group('workers', { nodes, hourlyPrice: 1, ...more });

/** The pod `NAME-0` on that node of `workers`. */
export const on = (index, name, cpu, more = {}) => pod(`${name}-0`, { on: `workers-${index}`, cpu, ...more });

export const offering = (type, cores, gibibytes, hourlyPrice, more = {}) => ({
  type,
  zone: 'zone-a',
  capacityType: 'on-demand',
  hourlyPrice,
  ...more,
  allocatable: { cpu: cores * 1000, memory: gibibytes * GIBIBYTE, pods: 110, ...more.allocatable },
});

/** With the default waits, which advice must see past. */
export function reportOn(documents, settings = {}, offerings = undefined) {
  const waits = { 'scale-down-unneeded-time': '10m', 'scale-down-delay-after-add': '10m', 'max-drain-parallelism': 1 };
  return advise(inputOf(documents, { ...waits, ...settings }), offerings ? { offerings } : { lack: 'None.' });
}

export const adviceOf = (kind, ...given) => reportOn(...given).advice.filter((each) => each.kind === kind);
export const savingsOf = (...given) => adviceOf(...given).map(({ subject, monthlySaving }) => [subject, monthlySaving]);
