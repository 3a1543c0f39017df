import { Archive } from '../../shared/history/archive.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import type { Environment } from '../../shared/model/environment.ts';
import { describeError, InputError } from '../../shared/model/errors.ts';
import type { Settings } from '../../shared/model/settings/settings.ts';
import { deployedSettings } from './deployed-settings.ts';
import { connectToCluster, knowsCluster, liveHistory, TIME_LIMIT } from './live.ts';
import type { LocalSources } from './setting-flags.ts';
import { type Terminal, withProgress } from './terminal.ts';

export interface Place {
  readonly archive: Archive;
  /** The value of the setting `history`. */
  readonly place: string;
}

const NAME_IT = 'pass --history with the bucket’s URL or the folder, or set DAVIT_HISTORY';

export function placeIn(settings: Settings, env: Environment): Place | undefined {
  const store = liveHistory(settings, env);
  return store && { archive: new Archive(store), place: settings.history ?? '' };
}

/** This machine's `history`, which needs no cluster, or else the deployed scaler's. */
async function findPlace(local: LocalSources, signal: AbortSignal): Promise<Place> {
  const own = loadSettings(local);
  const place = placeIn(own, local.env);
  if (place) return place;
  if (!knowsCluster(local)) throw new InputError(`history: is not set; ${NAME_IT}`);
  const { settings, origin } = await connectToCluster(own, local, signal)
    .then((cluster) => deployedSettings(cluster, local, signal))
    .catch((error) => {
      throw new InputError(`history: is not set here; ${NAME_IT}. The cluster could not tell: ${describeError(error)}`);
    });
  const deployed = placeIn(settings, local.env);
  if (deployed) return deployed;
  throw new InputError(
    origin.source === 'Deployed'
      ? 'history: is not set in the deployment, so no run has been recorded; set it to a bucket’s URL and deploy again'
      : `history: is not set here, and the cluster holds no settings, as after a dry-run deployment; ${NAME_IT}`,
  );
}

/** Runs `read` on the history. It writes nothing. */
export function readHistory<Result>(
  local: LocalSources,
  terminal: Terminal,
  read: (place: Place, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withProgress(terminal, 'Reading the history', async () => {
    const signal = AbortSignal.timeout(TIME_LIMIT);
    const found = await findPlace(local, signal);
    return read(found, signal).catch((cause) => {
      throw cause instanceof InputError ? cause : new Error(`could not read the history in ${found.place}`, { cause });
    });
  });
}
