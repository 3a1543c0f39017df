import type { Condition, ProvisioningRequest } from '../model/gangs.ts';
import type { Marks, Node } from '../model/node.ts';
import type { GroupSize } from '../model/node-group.ts';
import type { Order } from '../model/offering.ts';
import type { Pod } from '../model/pod.ts';
import type { Freshness } from '../model/ports/cluster.ts';
import type { SimulatedProcess } from './process.ts';
import type { Surroundings } from './surroundings.ts';

type StoreName = 'lease' | 'memory' | 'status' | 'controls';

type Read =
  | { readonly method: 'listNodes' }
  | { readonly method: 'listPendingPods' | 'readWorkloads'; readonly freshness?: Freshness }
  | { readonly method: 'readNode' | 'listPodsOn'; readonly name: string }
  | { readonly method: 'readStore'; readonly store: StoreName }
  | { readonly method: 'discover' | 'readQuotas' | 'confirmGone' | 'checkAccess' }
  | { readonly method: 'reread' | 'inspect'; readonly name: string };

type Write =
  | { readonly method: 'setMarks'; readonly node: Node; readonly marks: Marks }
  | { readonly method: 'annotateNode'; readonly name: string }
  | { readonly method: 'evict' | 'releasePod' | 'returnPod'; readonly pod: Pod }
  | { readonly method: 'deleteNode' | 'labelNode'; readonly node: Node }
  | {
      readonly method: 'setConditions';
      readonly request: ProvisioningRequest;
      readonly conditions: readonly Condition[];
    }
  | { readonly method: 'writeStore'; readonly store: StoreName; readonly value: unknown }
  | { readonly method: 'emitEvents' | 'forgetAll' }
  | { readonly method: 'grow' | 'withdraw'; readonly group: GroupSize; readonly to: number }
  | { readonly method: 'launch'; readonly group: GroupSize; readonly order: Order }
  | { readonly method: 'remove'; readonly group: GroupSize; readonly ids: readonly string[]; readonly replace: boolean }
  | { readonly method: 'protect'; readonly group: GroupSize; readonly ids: readonly string[]; readonly on: boolean };

/** One request to the API server or the cloud. */
export type Call = Read | Write;
export type StoreCall = Extract<Call, { store: StoreName }>;

const WRITES: ReadonlySet<string> = new Set<Write['method']>([
  'setMarks',
  'annotateNode',
  'evict',
  'releasePod',
  'returnPod',
  'deleteNode',
  'labelNode',
  'setConditions',
  'writeStore',
  'emitEvents',
  'forgetAll',
  'grow',
  'launch',
  'withdraw',
  'remove',
  'protect',
]);

export const isWrite = (call: Call): call is Write => WRITES.has(call.method);

/** The network: it takes a call to its server, where `serve` answers it, and brings the answer back. */
export type Carrier = <Answer>(call: Call, serve: () => Answer, signal: AbortSignal) => Promise<Answer>;

/** Answers at once, without virtual time passing. */
export const instantCarrier: Carrier = async (_call, serve, signal) => {
  signal.throwIfAborted();
  return serve();
};

/** Loses nothing, and takes a few milliseconds. A call that has left arrives even if its sender dies. */
export function reliableCarrier({ timeline, random }: Surroundings, sender: SimulatedProcess): Carrier {
  return (call, serve, signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      timeline.after(random.between(5, 40), () => {
        const answer = instantCarrier(call, serve, NEVER);
        answer.catch(() => {});
        sender.after(0, () => (signal.aborted ? reject(signal.reason) : resolve(answer)));
      });
    });
}

export const NEVER = new AbortController().signal;
