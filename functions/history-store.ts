import { abortable } from '../shared/model/abortable.ts';
import { type Bucket, bucketOn, placeOf } from '../shared/model/history-place.ts';
import type { HistoryStore } from '../shared/model/ports/history.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Settings } from '../shared/model/settings/settings.ts';

type ProviderOf = (cloud: Bucket['cloud']) => Promise<Pick<Provider, 'openBucket'>>;

interface Opened {
  readonly store: HistoryStore;
  readonly prefix: string;
}

async function open(history: string, providerOf: ProviderOf, deployedOn?: Bucket['cloud']): Promise<Opened> {
  const place = deployedOn ? bucketOn(deployedOn, placeOf(history)) : placeOf(history);
  if ('cloud' in place) return { store: await (await providerOf(place.cloud)).openBucket(place), prefix: place.prefix };
  return { store: (await import('../shared/history/folder.ts')).folderStore(place.folder), prefix: '' };
}

/** The store that the setting `history` names. It does nothing, and cannot fail, until it is used. */
export function historyStoreFor(
  { history }: Settings,
  providerOf: ProviderOf,
  deployedOn?: Bucket['cloud'],
): HistoryStore | undefined {
  if (history === undefined) return undefined;
  let opened: Promise<Opened> | undefined;

  const use = async <Value>(signal: AbortSignal, call: (opened: Opened) => Promise<Value>): Promise<Value> => {
    signal.throwIfAborted();
    opened ??= open(history, providerOf, deployedOn);
    // The SDKs end a request on the signal, but not a search for credentials or a pause between attempts.
    return abortable(opened.then(call), signal);
  };

  return {
    put: (key, bytes, signal) => use(signal, ({ store, prefix }) => store.put(prefix + key, bytes, signal)),
    get: (key, signal) => use(signal, ({ store, prefix }) => store.get(prefix + key, signal)),
    list: (start, signal) =>
      use(signal, async ({ store, prefix }) => {
        const keys = await store.list(prefix + start, signal);
        // A cloud's console makes an empty object for each folder.
        return keys.filter((key) => !key.endsWith('/')).map((key) => key.slice(prefix.length));
      }),
  };
}
