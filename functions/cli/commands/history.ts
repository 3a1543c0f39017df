import { type Command, Option } from 'commander';
import { LONGEST_SILENCE } from '../../../shared/explain/history/course.ts';
import { parseTopic } from '../../../shared/explain/history/entries.ts';
import { historyOf, type Selection } from '../../../shared/explain/history/listing.ts';
import { parseMoment } from '../../../shared/explain/history/moment.ts';
import { renderHistoryPage } from '../../../shared/explain/page/history-page.ts';
import { renderHistory } from '../../../shared/explain/terminal/history.ts';
import { InputError } from '../../../shared/model/errors.ts';
import type { RunSummary } from '../../../shared/model/history.ts';
import { count, harmless, sentences } from '../../../shared/model/text.ts';
import { CLOCK_SKEW, DAY, formatInstant, type Instant, type Millis } from '../../../shared/model/time.ts';
import { describeHoldings } from '../../past/answers.ts';
import { REACH } from '../../past/lookback.ts';
import { type AddCommand, examples } from '../command.ts';
import { type OutputFlags, withOutput } from '../flags.ts';
import { type Place, readHistory } from '../history-place.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { subjectOf } from '../subject-words.ts';
import { printJson, styleOf } from '../terminal.ts';

interface Flags extends OutputFlags {
  readonly since?: string;
  readonly until?: string;
  readonly differences?: boolean;
  readonly html?: boolean;
}

function spanOf(flags: Flags, now: Instant): Pick<Selection, 'since' | 'until'> & { readings: string[] } {
  const end = flags.until === undefined ? undefined : parseMoment(flags.until, now, '--until');
  const start = flags.since === undefined ? undefined : parseMoment(flags.since, now, '--since');
  const until = Math.min(end?.last ?? now, now);
  const since = start?.first ?? until - DAY;
  const readings = [start?.reading ?? end?.reading].filter((each) => each !== undefined);
  if (since <= until) return { since, until, readings };
  throw new InputError(
    sentences(`--since: ${formatInstant(since)} is after the end, ${formatInstant(until)}.`, ...readings),
  );
}

/** An outage that began before the span is a gap in it too. */
async function lastScalerRun({ archive }: Place, since: Instant, signal: AbortSignal): Promise<Instant | undefined> {
  const within = async (reach: Millis): Promise<Instant | undefined> =>
    (await archive.runs(since - reach, since - 1, signal)).findLast(({ role }) => role === 'scaler')?.at;
  return (await within(LONGEST_SILENCE)) ?? within(REACH);
}

async function read(
  { archive, place }: Place,
  since: Instant,
  until: Instant,
  signal: AbortSignal,
): Promise<{ summaries: RunSummary[]; troubles: string[] }> {
  const runs = await archive.runs(since, until, signal);
  if (runs.length === 0) {
    const holdings = await describeHoldings(archive, place, signal);
    return { summaries: [], troubles: [`No run was recorded in this time. ${holdings}`] };
  }
  const { summaries, unreadable } = await archive.summaries(runs, signal);
  const [first] = unreadable;
  return {
    summaries,
    troubles: first ? [`Left out ${count(unreadable.length, 'run')} that could not be read: ${first}`] : [],
  };
}

export const addHistory: AddCommand = (program, context) => {
  withSettings(withOutput(program.command('history')))
    .description('list what Davit did and why, from the place that the setting history names')
    .argument('[subject...]', 'as for `davit why`, or vm/ID or cluster; without one, everything')
    .option('--since <time>', 'such as 7d, 03:00 or 2026-01-15 (default: 24h before the end)')
    .option('--until <time>', 'the end, in the same forms (default: now)')
    .option('--differences', 'only where a trial would have acted otherwise than another autoscaler')
    .addOption(new Option('--html', 'print one self-contained page with charts').conflicts('json'))
    .addHelpText(
      'after',
      examples(
        'davit history',
        'davit history deploy/shop/api --since 03:00 --until 04:00',
        'davit history --history s3://davit-history/prod --since 7d --html > week.html',
      ),
    )
    .action(async (words: string[], flags: Flags, command: Command) => {
      const local = sourcesOf(command, context);
      const topic = words.length > 0 ? subjectOf(words, local, parseTopic) : undefined;
      const now = Date.now();
      const { since, until, readings } = spanOf(flags, now);
      // Runs go by the API server's clock, which may be ahead of this machine's.
      const [{ summaries, troubles }, lastBefore] = await readHistory(local, context, (place, signal) =>
        Promise.all([
          read(place, since, until === now ? now + CLOCK_SKEW : until, signal),
          lastScalerRun(place, since, signal),
        ]),
      );
      const selection = { since, until, lastBefore, topic, differences: flags.differences };
      const history = historyOf(summaries, selection, [...troubles, ...readings]);
      if (flags.html || flags.json) for (const each of troubles) context.stderr.write(`warning: ${harmless(each)}\n`);
      if (flags.html) context.stdout.write(renderHistoryPage(history, summaries));
      else if (flags.json) printJson(context, history);
      else context.stdout.write(renderHistory(history, { ...styleOf(context), all: flags.all }));
    });
};
