import { type Command, Option } from 'commander';
import { renderExplanation } from '../../../shared/explain/terminal/explanation.ts';
import type { Explanation } from '../../../shared/explain/why/explanation.ts';
import { parseSubject, type Subject } from '../../../shared/explain/why/subject.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { answerAt, withCaveat } from '../../past/answers.ts';
import { answerNow, pastMoment } from '../../why.ts';
import { type AddCommand, type Context, examples } from '../command.ts';
import { type NowFlag, type OutputFlags, repeatable, withNow, withOutput } from '../flags.ts';
import { placeIn, readHistory } from '../history-place.ts';
import { knowsCluster } from '../live.ts';
import { loadPlanInput } from '../plan-input.ts';
import { type LocalSources, sourcesOf, withSettings } from '../setting-flags.ts';
import { subjectOf } from '../subject-words.ts';
import { printJson, styleOf, withProgress } from '../terminal.ts';

interface Flags extends OutputFlags, NowFlag {
  readonly snapshot?: readonly string[];
  readonly at?: string;
}

async function answer(subject: Subject, flags: Flags, local: LocalSources, context: Context): Promise<Explanation> {
  const { snapshot: files = [], now, at } = flags;
  const own = loadSettings(local);
  const fromHistory = (time: string): Promise<Explanation> => {
    const moment = pastMoment(time, now ?? Date.now(), '--at');
    return readHistory(local, context, (place, signal) => answerAt(subject, moment, place, signal));
  };
  if (at !== undefined) return fromHistory(at);
  if (own.history && files.length === 0 && !knowsCluster(local))
    return withCaveat(await fromHistory('now'), 'No cluster is named, so this is the history’s latest answer.');
  const present = await loadPlanInput({ files, now }, local, context);
  // A snapshot may be of another cluster, so the place that it names is not read.
  const deployed = files.length === 0 ? placeIn(present.input.settings, local.env) : undefined;
  const archive = (placeIn(own, local.env) ?? deployed)?.archive;
  return withProgress(context, 'Explaining', () => answerNow(subject, present, archive, AbortSignal.timeout(MINUTE)));
}

export const addWhy: AddCommand = (program, context) => {
  withSettings(withNow(withOutput(program.command('why'))))
    .description('explain one pod, workload, gang, node or group in full, now or at an earlier time')
    .argument(
      '<subject...>',
      'pod/NS/NAME, deployment/NS/NAME (or another workload), provreq/NS/NAME, podgroup/NS/NAME, node/NAME or group/NAME',
    )
    .option('--snapshot <file>', 'a snapshot in place of the live cluster; repeat it for several files', repeatable)
    .addOption(
      new Option('--at <time>', 'the answer as the history has it for that time, such as 03:12 or 2h').conflicts(
        'snapshot',
      ),
    )
    .addHelpText(
      'after',
      examples(
        'davit why pod/shop/api-0',
        'davit why deploy/shop/api --cloud aws --cluster prod',
        'davit why node/worker-3 --snapshot snapshot.json --json',
        'davit why node/worker-3 --at 03:12',
      ),
    )
    .action(async (words: string[], flags: Flags, command: Command) => {
      const local = sourcesOf(command, context);
      const explanation = await answer(subjectOf(words, local, parseSubject), flags, local, context);
      if (flags.json) printJson(context, explanation);
      else context.stdout.write(renderExplanation(explanation, { ...styleOf(context), all: flags.all }));
    });
};
