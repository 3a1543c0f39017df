import type { Command } from 'commander';
import { advise, type Catalogue } from '../../../shared/explain/advice/advise.ts';
import { renderAdvice } from '../../../shared/explain/terminal/advice.ts';
import { InputError } from '../../../shared/model/errors.ts';
import { catalogueInFiles, catalogueOfCloud } from '../catalogue.ts';
import { type AddCommand, type Context, examples } from '../command.ts';
import { type NowFlag, type OutputFlags, repeatable, withNow, withOutput } from '../flags.ts';
import { type Loaded, loadPlanInput } from '../plan-input.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf, withProgress } from '../terminal.ts';

interface Flags extends OutputFlags, NowFlag {
  readonly types?: readonly string[];
}

async function catalogueFor({ cloud, input }: Loaded, context: Context): Promise<Catalogue> {
  if (!cloud) return { lack: 'Name a file of them with --types; `davit snapshot --types` writes one.' };
  return withProgress(context, 'Reading the instance types', () => catalogueOfCloud(cloud, input.settings.currency));
}

async function adviseAndPrint(
  files: readonly string[],
  flags: Flags,
  command: Command,
  context: Context,
): Promise<void> {
  const { types, now, json, all } = flags;
  if (types?.includes('-') && files.includes('-'))
    throw new InputError('standard input can hold the snapshot or the file of --types, not both');
  const given = types && (await catalogueInFiles(types, context));
  const loaded = await loadPlanInput({ files, now }, sourcesOf(command, context), context);
  const report = advise(loaded.input, given ?? (await catalogueFor(loaded, context)));
  if (json) printJson(context, report);
  else context.stdout.write(renderAdvice(report, { ...styleOf(context), all, origin: loaded.cloud && loaded.origin }));
}

export const addAdvise: AddCommand = (program, context) => {
  withSettings(withNow(withOutput(program.command('advise'))))
    .description('rank the changes that would save money, changing nothing')
    .argument('[files...]', 'snapshot files in JSON or YAML, - for standard input; without any, the live cluster')
    .option('--types <file>', 'Pool documents whose offerings could be added as groups. Can be repeated', repeatable)
    .addHelpText(
      'after',
      examples('davit advise --cloud aws --cluster prod', 'davit advise snapshot.json --types types.json --json'),
    )
    .action((files: string[], flags: Flags, command: Command) => adviseAndPrint(files, flags, command, context));
};
