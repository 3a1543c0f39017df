import type { Command } from 'commander';
import { recordedSettings } from '../../../shared/explain/history/recorded.ts';
import { type Replayed, replay } from '../../../shared/explain/history/replay.ts';
import { renderPlan } from '../../../shared/explain/terminal/plan.ts';
import { isOutlet, type Scenario } from '../../../shared/explain/what-if/what-if.ts';
import { additionsFrom } from '../../../shared/input/additions.ts';
import { readDocuments } from '../../../shared/input/files.ts';
import { optIn } from '../../../shared/input/opt-in.ts';
import { loadSettings, writtenSettings } from '../../../shared/input/settings.ts';
import { InputError } from '../../../shared/model/errors.ts';
import type { RunRecord } from '../../../shared/model/history.ts';
import { listOf } from '../../../shared/model/text.ts';
import { planOfRun } from '../../../shared/run/carry-out.ts';
import { describeHoldings } from '../../past/answers.ts';
import { type AddCommand, examples } from '../command.ts';
import { WHEREABOUTS } from '../deployed-settings.ts';
import { type OutputFlags, withOutput } from '../flags.ts';
import { type Place, readHistory } from '../history-place.ts';
import { type LocalSources, sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf } from '../terminal.ts';
import { type WhatIfFlags, withWhatIf } from '../what-if-flags.ts';

/** These lead to the record, and are not tried on it. */
const WAY_THERE = [...WHEREABOUTS, 'namespace', 'kubeconfig-secret', 'gcp-private-endpoint'];

const isTried = (name: string): boolean => !WAY_THERE.includes(name) && !isOutlet(name);

async function recordOf(runId: string, { archive, place }: Place, signal: AbortSignal): Promise<RunRecord> {
  const run = runId ? await archive.find(runId, signal) : undefined;
  if (run) return archive.record(run, signal);
  const holdings = await describeHoldings(archive, place, signal);
  throw new InputError(
    `no run’s id starts with ${JSON.stringify(runId)}; \`davit history\` shows the ids. ${holdings}`,
  );
}

/** Only flags change the recorded settings. This machine's variables and config file would do so unseen. */
function replayWith(record: RunRecord, scenario: Scenario, { flags = {} }: LocalSources): Replayed {
  const given = Object.entries(flags).filter(([name, value]) => value !== undefined && isTried(name));
  if (given.length === 0) return replay(record, Object.values(scenario).some(Boolean) ? scenario : undefined);
  const settings = loadSettings({ env: {}, config: recordedSettings(record).known, flags: Object.fromEntries(given) });
  const written = given.map(([name, value]) => `${name} is ${value}`);
  return replay(record, { ...scenario, tried: { settings, written } }, (input) => {
    const { groups, unmatched } = optIn(input.snapshot.groups, settings.nodes, input.settings.nodes);
    if (unmatched.length > 0) throw new InputError(`--nodes: the run saw no group named ${listOf(unmatched)}`);
    return { ...input, snapshot: { ...input.snapshot, groups } };
  });
}

export const addReplay: AddCommand = (program, context) => {
  withWhatIf(withSettings(withOutput(program.command('replay'))))
    .description('plan again from what a recorded run saw, with its settings or with others')
    .argument('<run>', 'a run’s id from `davit history`, or the start of one')
    .addHelpText(
      'after',
      examples(
        'davit replay 7c9e6679',
        'davit replay 7c9e6679 --scale-down-unneeded-time=30m    # would this have prevented it?',
        'davit replay 7c9e6679 --without-zone us-east-1a --json',
      ),
    )
    .action(async (runId: string, flags: OutputFlags & WhatIfFlags, command: Command) => {
      const { add, withoutNode, withoutZone, json, all } = flags;
      const local = sourcesOf(command, context);
      const additions = add && additionsFrom(await readDocuments(add, context.stdin), []);
      const record = await readHistory(local, context, (place, signal) => recordOf(runId.trim(), place, signal));
      const scenario = { additions, withoutNodes: withoutNode, withoutZones: withoutZone };
      const { plans, ...rest } = replayWith(record, scenario, local);
      const unused = Object.keys(writtenSettings({ ...local, flags: {} })).filter(isTried);
      if (local.configFile && unused.length > 0)
        context.stderr.write(`warning: --config only leads to the history; to try ${listOf(unused)}, give flags\n`);
      const plan = planOfRun(plans.map((each) => ({ plan: each })));
      if (json) printJson(context, { ...plan, ...rest });
      else context.stdout.write(renderPlan(plan, { ...styleOf(context), all, ...rest }));
    });
};
