import { type Command, Option } from 'commander';
import { withRecoverable } from '../../../shared/explain/advice/recoverable.ts';
import { renderPage } from '../../../shared/explain/page/page.ts';
import { renderPlan } from '../../../shared/explain/terminal/plan.ts';
import { canBeTried, type Scenario, type WhatIf, whatIf } from '../../../shared/explain/what-if/what-if.ts';
import { additionsFrom } from '../../../shared/input/additions.ts';
import { readDocuments } from '../../../shared/input/files.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import { InputError } from '../../../shared/model/errors.ts';
import type { Plan } from '../../../shared/model/plan.ts';
import { plan } from '../../../shared/planning/plan.ts';
import type { PlanInput } from '../../../shared/planning/state/input.ts';
import { type AddCommand, type Context, examples } from '../command.ts';
import { type NowFlag, type OutputFlags, withNow, withOutput } from '../flags.ts';
import { type Loaded, loadPlanInput } from '../plan-input.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf } from '../terminal.ts';
import { type WhatIfFlags, withWhatIf } from '../what-if-flags.ts';

interface Flags extends OutputFlags, NowFlag, WhatIfFlags {
  readonly html?: boolean;
}

/** The plain plan is the one without the settings that were given as flags to be tried. */
function planScenario(
  { input, sources }: Loaded,
  scenario: Scenario,
): { input: PlanInput; plan: Plan; whatIf?: WhatIf } {
  const given = Object.entries(sources.flags ?? {}).filter(([, value]) => value !== undefined);
  const { tried = [], shared = [] } = Object.groupBy(given, ([name]) => (canBeTried(name) ? 'tried' : 'shared'));
  if (tried.length === 0 && !Object.values(scenario).some(Boolean)) return { input, plan: plan(input).plan };
  const plain = { ...input, settings: loadSettings({ ...sources, flags: Object.fromEntries(shared) }) };
  const written = tried.map(([name, value]) => `${name} is ${value}`);
  return whatIf(plain, { ...scenario, tried: { settings: input.settings, written } });
}

async function planAndPrint(files: readonly string[], flags: Flags, command: Command, context: Context): Promise<void> {
  const { add, withoutNode, withoutZone, now, html, json, all } = flags;
  if (add?.includes('-') && files.includes('-')) {
    throw new InputError('standard input can hold the snapshot or the files of --add, not both');
  }
  const manifests = add && (await readDocuments(add, context.stdin));
  const loaded = await loadPlanInput({ files, now, needsClasses: Boolean(add) }, sourcesOf(command, context), context);
  const additions = manifests && additionsFrom(manifests, loaded.classes);
  const { whatIf, ...planned } = planScenario(loaded, {
    additions,
    withoutNodes: withoutNode,
    withoutZones: withoutZone,
  });
  const plan = withRecoverable(planned.plan, planned.input);
  const { origin, input } = loaded;
  if (html) context.stdout.write(renderPage(plan, { whatIf, origin, cluster: input.settings.cluster }));
  // The same settings give the same document, however they were given.
  else if (json) printJson(context, { ...plan, whatIf: (add ?? withoutNode ?? withoutZone) && whatIf });
  else {
    const live = files.length === 0 ? origin : undefined;
    context.stdout.write(renderPlan(plan, { ...styleOf(context), all, whatIf, origin: live }));
  }
}

export const addPlan: AddCommand = (program, context) => {
  withWhatIf(withSettings(withNow(withOutput(program.command('plan')))))
    .description('show what Davit would do and why, changing nothing')
    .argument('[files...]', 'snapshot files in JSON or YAML, - for standard input; without any, the live cluster')
    .addOption(new Option('--html', 'print one self-contained page').conflicts('json'))
    .addHelpText(
      'after',
      examples(
        'davit plan snapshot.json',
        'davit plan --cloud aws --cluster prod --html > plan.html',
        'helm template shop ./chart | davit plan --add -',
        'davit plan snapshot.json --without-zone us-east-1a',
        'kubectl get nodes,pods,ds,pdb,pv,pvc,sc,csinodes,ns -A -o json | davit plan - groups.yaml',
      ),
    )
    .action((files: string[], flags: Flags, command: Command) => planAndPrint(files, flags, command, context));
};
