import { diagnose } from '../shared/explain/doctor/diagnose.ts';
import type { Diagnosis, Evidence } from '../shared/explain/doctor/types.ts';
import type { KubernetesCluster } from '../shared/kubernetes/connect.ts';
import { describeError } from '../shared/model/errors.ts';
import { bucketOn, placeOf } from '../shared/model/history-place.ts';
import type { HistoryStore } from '../shared/model/ports/history.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Settings } from '../shared/model/settings/settings.ts';
import { SECOND } from '../shared/model/time.ts';
import type { FunctionName } from '../shared/model/trigger.ts';
import { openMemory } from '../shared/run/memory-text.ts';

export interface Patient {
  readonly settings: Settings;
  /** It may be rejected, and `connect` may throw. Either is a finding. */
  readonly provider: Provider | Promise<Provider>;
  connect(): Promise<{ readonly cluster: KubernetesCluster }>;
  readonly history?: HistoryStore;
  /** The function that was invoked. Only its permissions are asked of the identity. */
  readonly role?: FunctionName;
}

const HISTORY_TIME = 15 * SECOND;
/** Nothing is kept there, so the answers are short. A missing key takes the same rights as any other. */
const NOWHERE = 'doctor/';

type Clues = Partial<Evidence>;

/** Each step adds to what is known, so that a failure keeps what came before it. */
async function gather(steps: AsyncIterable<Clues>, fault: 'clusterFault' | 'cloudFault'): Promise<Clues> {
  const clues: Clues = {};
  try {
    for await (const step of steps) Object.assign(clues, step);
    return clues;
  } catch (error) {
    return { ...clues, [fault]: describeError(error) };
  }
}

async function* askCluster({ connect }: Patient, signal: AbortSignal): AsyncIterable<Clues> {
  const { cluster } = await connect();
  yield { clusterAccess: await cluster.checkAccess(signal), now: cluster.now() };
  const overview = await cluster.readOverview(signal);
  const view = { ...overview, endpointFromCloud: cluster.endpointFromCloud };
  yield { cluster: { ...view, workloads: 'NotRead' } };
  const [status, memory] = await Promise.all([cluster.status.read(signal), cluster.memory.read(signal)]);
  yield { status: status?.value ?? {}, memory: openMemory(memory?.value, cluster.now()).memory, now: cluster.now() };
  yield { cluster: { ...view, workloads: await cluster.readWorkloads(signal) } };
}

async function* askCloud({ provider }: Patient, signal: AbortSignal): AsyncIterable<Clues> {
  const { cloud } = await provider;
  yield { cloudAccess: await cloud.checkAccess(signal) };
  const { groups, unreadableGroups } = await cloud.discover({ now: Date.now(), operations: {}, notes: {} }, signal);
  // Davit works without quotas. The diagnosis then lists them as not checked.
  const quotas = await cloud.readQuotas(groups, signal).catch(() => []);
  yield { cloud: { groups, unreadableGroups, quotas, goneInstances: [] } };
}

async function askHistory({ history, settings, role }: Patient, signal: AbortSignal): Promise<Clues> {
  if (!history || settings.history === undefined || role === 'watcher') return {};
  const limited = AbortSignal.any([signal, AbortSignal.timeout(HISTORY_TIME)]);
  try {
    if (role && settings.cloud) bucketOn(settings.cloud, placeOf(settings.history));
    await history.list(NOWHERE, limited);
    await history.get(`${NOWHERE}nothing`, limited);
    return { history: {} };
  } catch (error) {
    return {
      history: { fault: limited.aborted ? `${settings.history} did not answer in time.` : describeError(error) },
    };
  }
}

/** `davit doctor`, live. It writes nothing, and reads each side whatever becomes of the other. */
export async function examine(patient: Patient, signal: AbortSignal): Promise<Diagnosis> {
  const { settings, role } = patient;
  const [ofCluster, ofCloud, ofHistory] = await Promise.all([
    gather(askCluster(patient, signal), 'clusterFault'),
    gather(askCloud(patient, signal), 'cloudFault'),
    askHistory(patient, signal),
  ]);
  return diagnose({ settings, role, now: Date.now(), ...ofCluster, ...ofCloud, ...ofHistory });
}
