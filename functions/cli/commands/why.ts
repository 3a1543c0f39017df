import type { Command } from 'commander';
import { renderExplanation } from '../../../shared/explain/terminal/explanation.ts';
import { explain } from '../../../shared/explain/why/explain.ts';
import { parseSubject, type Subject } from '../../../shared/explain/why/subject.ts';
import type { SettingSources } from '../../../shared/input/settings.ts';
import { InputError } from '../../../shared/model/errors.ts';
import { type AddCommand, examples } from '../command.ts';
import { type NowFlag, type OutputFlags, repeatable, withNow, withOutput } from '../flags.ts';
import { loadPlanInput } from '../plan-input.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf } from '../terminal.ts';

interface Flags extends OutputFlags, NowFlag {
  readonly snapshot?: readonly string[];
}

/** As in kubectl, `pod api-0` is `pod/api-0`. Its `--namespace` is one of Davit's settings, though. */
function subjectOf(words: readonly string[], { flags }: SettingSources): Subject {
  if (words.length > (words[0]?.includes('/') ? 1 : 2)) {
    throw new InputError('give one subject, and --snapshot before each file');
  }
  const subject = parseSubject(words.join('/'));
  const { kind, name } = subject;
  if (flags?.namespace && kind !== 'node' && kind !== 'group' && !name.includes('/')) {
    throw new InputError(
      `--namespace says where Davit keeps its own objects; for the ${kind}’s, write ${kind}/NAMESPACE/${name}`,
    );
  }
  return subject;
}

export const addWhy: AddCommand = (program, context) => {
  withSettings(withNow(withOutput(program.command('why'))))
    .description('explain one pod, workload, gang, node or group in full')
    .argument(
      '<subject...>',
      'pod/NS/NAME, deployment/NS/NAME (or another workload), provreq/NS/NAME, podgroup/NS/NAME, node/NAME or group/NAME',
    )
    .option('--snapshot <file>', 'a snapshot in place of the live cluster; repeat it for several files', repeatable)
    .addHelpText(
      'after',
      examples(
        'davit why pod/shop/api-0',
        'davit why deploy/shop/api --cloud aws --cluster prod',
        'davit why node/worker-3 --snapshot snapshot.json --json',
      ),
    )
    .action(async (words: string[], { snapshot = [], now, json, all }: Flags, command: Command) => {
      const sources = sourcesOf(command, context);
      const subject = subjectOf(words, sources);
      const { input, origin, status } = await loadPlanInput({ files: snapshot, now }, sources, context);
      const explanation = explain(subject, input, origin, status);
      if (json) printJson(context, explanation);
      else context.stdout.write(renderExplanation(explanation, { ...styleOf(context), all }));
    });
};
