import type { Command } from 'commander';
import { LIST_CURRENCY } from '../../../shared/model/settings/general.ts';
import { writeSettings } from '../../../shared/model/settings/settings.ts';
import { harmless, harmlessLines } from '../../../shared/model/text.ts';
import { takeSnapshot } from '../capture.ts';
import { catalogueOfCloud, writeCatalogue } from '../catalogue.ts';
import { type AddCommand, examples } from '../command.ts';
import { connectAsDeployed } from '../deployed-settings.ts';
import { type LivePorts, TIME_LIMIT } from '../live.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { withProgress } from '../terminal.ts';

/** One object a line: compact at any size, and still open to `grep` and `diff`. */
const asList = (items: readonly object[]): string =>
  `{"apiVersion":"v1","kind":"List","items":[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]}\n`;

async function takeTypes({ cloud, cluster }: LivePorts, signal: AbortSignal): Promise<object[]> {
  await cloud.discover({ now: cluster.now(), operations: {}, notes: {} }, signal);
  const catalogue = await catalogueOfCloud(cloud, LIST_CURRENCY);
  if ('lack' in catalogue) throw new Error(catalogue.lack);
  return [writeCatalogue(catalogue.offerings)];
}

export const addSnapshot: AddCommand = (program, context) => {
  withSettings(program.command('snapshot'))
    .description('print the live cluster and its groups for `davit plan`, without env values, args or images')
    .option('--json', 'changes nothing: a snapshot is always JSON')
    .option('--types', 'print the cloud’s instance types and prices in its place, for `davit advise --types`')
    .addHelpText(
      'after',
      examples('davit snapshot --cloud aws --cluster prod > snapshot.json', 'davit snapshot --types > types.json'),
    )
    .action(async ({ types }: { types?: boolean }, command: Command) => {
      const signal = AbortSignal.timeout(TIME_LIMIT);
      const { items, origin } = await withProgress(context, 'Reading the cluster', async () => {
        const live = await connectAsDeployed(sourcesOf(command, context), signal);
        const items = await (types
          ? takeTypes(live, signal)
          : takeSnapshot(live, writeSettings(live.settings), signal));
        return { items, origin: live.origin };
      });
      context.stderr.write(`${harmless(origin.message)}\n`);
      context.stdout.write(harmlessLines(asList(items)));
    });
};
