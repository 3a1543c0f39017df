import { folderStore } from '../shared/history/folder.ts';
import type { HistoryStore } from '../shared/model/ports/history.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Settings } from '../shared/model/settings/settings.ts';

/** The store that the setting `history` names. It does nothing, and cannot fail, until it is used. */
export function historyStoreFor(
  { history }: Settings,
  _providerOf: (cloud: NonNullable<Settings['cloud']>) => Promise<Provider>,
): HistoryStore | undefined {
  return history === undefined ? undefined : folderStore(history);
}
