// The instance types that `davit advise` chooses from. In files they are the offerings of Pool documents.

import type { Catalogue } from '../../shared/explain/advice/advise.ts';
import { readDocuments } from '../../shared/input/files.ts';
import { writePool } from '../../shared/input/pool.ts';
import { snapshotFrom } from '../../shared/input/snapshot.ts';
import { describeError, InputError } from '../../shared/model/errors.ts';
import type { PoolOffering } from '../../shared/model/offering.ts';
import type { Cloud } from '../../shared/model/ports/cloud.ts';
import { LIST_CURRENCY } from '../../shared/model/settings/general.ts';
import { listOf } from '../../shared/model/text.ts';
import { TIME_LIMIT } from './live.ts';
import type { Terminal } from './terminal.ts';

export async function catalogueInFiles(files: readonly string[], { stdin }: Terminal): Promise<Catalogue> {
  const { groups } = snapshotFrom(await readDocuments(files, stdin)).snapshot;
  const offerings = groups.flatMap(({ template, offerings = [] }) =>
    offerings.map((offering) => ({ ...offering, labels: { ...template?.labels, ...offering.labels } })),
  );
  if (offerings.length > 0) return { offerings };
  throw new InputError(`--types: ${listOf(files)} has no Pool with offerings; \`davit snapshot --types\` writes one`);
}

/** The cloud must have discovered its groups. A list that cannot be read costs only the advice on types. */
export async function catalogueOfCloud(cloud: Cloud, currency: string): Promise<Catalogue> {
  if (currency !== LIST_CURRENCY)
    return { lack: `The cloud’s prices are in ${LIST_CURRENCY}; give types with prices in ${currency} with --types.` };
  try {
    const offerings = (await cloud.listOfferings?.(AbortSignal.timeout(TIME_LIMIT))) ?? [];
    return offerings.length > 0
      ? { offerings }
      : { lack: 'The cloud gave no type with a price for the groups’ zones.' };
  } catch (error) {
    return { lack: `The cloud’s list could not be read: ${describeError(error)}` };
  }
}

/** Not managed, so that nothing is planned on it if it is given as a snapshot by mistake. */
export const writeCatalogue = (offerings: readonly PoolOffering[]): object =>
  writePool({
    name: 'instance-types',
    managed: false,
    minSize: 0,
    targetSize: 0,
    offerings,
    instances: [],
    holds: [],
    failures: [],
    advice: [],
    quotaUse: {},
    options: {},
  });
