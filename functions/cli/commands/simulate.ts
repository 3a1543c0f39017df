import { type Command, InvalidArgumentError } from 'commander';
import { quote } from 'shell-quote';
import { renderBlocks, section, table } from '../../../shared/explain/terminal/style.ts';
import { readText } from '../../../shared/input/files.ts';
import { InputError } from '../../../shared/model/errors.ts';
import { count, harmless } from '../../../shared/model/text.ts';
import { formatDuration, formatInstant, HOUR, MINUTE, type Millis, parseDuration } from '../../../shared/model/time.ts';
import { type AddCommand, type Context, examples } from '../command.ts';
import { type JsonFlag, withJson } from '../flags.ts';
import { liveHistory } from '../live.ts';
import { loadPlanInput } from '../plan-input.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { recorderFor } from '../simulate/recorder.ts';
import type { Simulated } from '../simulate/simulate.ts';
import { printJson, styleOf, withProgress } from '../terminal.ts';

interface Flags extends JsonFlag {
  readonly for?: Millis;
}

function readDuration(text: string): Millis {
  const duration = parseDuration(text);
  if (!duration) throw new InvalidArgumentError('Give a duration above 0 in h, m or s, such as 168h.');
  return duration;
}

function print(result: Simulated, context: Context): void {
  const rows = [
    ['MEASURE', 'RESULT'],
    ['Cost', result.cost.toFixed(2)],
    ['Lower bound of the cost', result.bound.toFixed(2)],
    ['Launches', String(result.launches)],
    ['Pending pod-minutes', result.pendingPodMinutes.toFixed(1)],
    ['Evictions', String(result.evictions)],
    ['Most evictions of one pod', String(result.mostEvictionsOfOnePod)],
    ['Job hours lost', result.jobHoursLost.toFixed(1)],
  ];
  const title = `Simulated ${count(result.pods, 'pod')} over ${formatDuration(result.hours * HOUR)}`;
  context.stdout.write(renderBlocks([section(title, table(rows))], styleOf(context)));
}

export const addSimulate: AddCommand = (program, context) => {
  withSettings(withJson(program.command('simulate')))
    .description('play a trace of pods on a simulated cluster, to see what settings would cost and evict')
    .argument('<trace>', 'a CSV file with the columns name,kind,start,duration,cpu,memory,gpu; - for standard input')
    .argument('<files...>', 'snapshot files with the groups, DaemonSets and settings')
    .option('--for <duration>', 'end the play after this time, and not with the last pod', readDuration)
    .addHelpText(
      'after',
      examples(
        'davit simulate week.csv snapshot.json --for 168h',
        'davit simulate week.csv snapshot.json --for 168h --consolidate --json',
        'davit simulate week.csv snapshot.json --for 24h --history runs    # for `davit history` and `davit replay`',
      ),
    )
    .action(async (path: string, files: string[], flags: Flags, command: Command) => {
      if (path === '-' && files.includes('-')) {
        throw new InputError('standard input can hold the trace or the snapshot, not both');
      }
      const { parseTrace } = await import('../../../shared/input/trace.ts');
      const { simulate } = await import('../simulate/simulate.ts');
      const { MONDAY } = await import('../simulate/replay.ts');
      const { source, text } = await readText(path, context.stdin);
      const trace = parseTrace(text, source);
      const local = sourcesOf(command, context);
      const { input } = await loadPlanInput({ files }, local, context);
      // A variable, a config file or the snapshot may name a real cluster's history, so only the flag counts.
      const place = local.flags?.history === undefined ? undefined : input.settings.history;
      const store = place && liveHistory(input.settings, local.env);
      const recorder = store ? await recorderFor(store, place) : undefined;
      const warn = (warning: string): unknown => context.stderr.write(`warning: ${harmless(warning)}\n`);
      const result = await withProgress(context, 'Simulating', async () => {
        const played = await simulate(trace, input, flags.for, warn, recorder);
        await recorder?.flush();
        return played;
      });
      if (flags.json) return printJson(context, result);
      print(result, context);
      if (!place) return;
      const span = `--since ${formatInstant(MONDAY)} --until ${formatInstant(MONDAY + result.hours * HOUR + MINUTE)}`;
      context.stdout.write(`\nTo see its runs: davit history --history ${harmless(quote([place]))} ${span}\n`);
    });
};
