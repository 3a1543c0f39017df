import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { type Line, renderBlocks } from '../../../shared/explain/terminal/style.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import { systemClock } from '../../../shared/run/system-clock.ts';
import { type Uninstalled, uninstall } from '../../../shared/run/uninstall.ts';
import { type AddCommand, examples } from '../command.ts';
import { type JsonFlag, withJson } from '../flags.ts';
import { connectLive, TIME_LIMIT } from '../live.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf, telemetryOf } from '../terminal.ts';

function linesOf({
  dryRun,
  forgotten,
  outcomes,
  findings,
  grow,
  label,
  restore,
  unsurge,
  remove,
  unprotect,
}: Uninstalled): Line[] {
  const intentions = [
    ...grow.map(({ group, to }) => `Wake group ${group} to ${to}.`),
    ...label.map(({ node, group }) => `Give node ${node} the labels and taints of pool ${group}.`),
    ...unsurge.map(({ pod }) => `Give pod ${pod} back to its ReplicaSet.`),
    ...restore.map(({ node }) => `Lift Davit's taints from node ${node}.`),
    ...remove.map(({ node }) => `Delete the Node object ${node}, whose VM is going.`),
    ...unprotect.map(({ group }) => `Lift Davit's scale-in protection in group ${group}.`),
    "Delete Davit's ConfigMaps and Lease.",
  ];
  const unfinished = 'Not finished, so Davit’s memory is kept. Run this again.';
  const done =
    'Davit has left the cluster. Functions that are still deployed would start afresh: remove them with `serverless remove`.';
  const details = [
    ...(dryRun ? intentions : outcomes.map(({ message }) => message)),
    ...findings.map(({ message }) => message),
  ];
  return [
    { text: dryRun ? 'Dry run. Uninstalling would:' : forgotten ? done : unfinished },
    ...details.map((text) => ({ text, indent: 1 })),
  ];
}

export const addUninstall: AddCommand = (program, context) => {
  withSettings(withJson(program.command('uninstall')))
    .description('end drains, wake what sleeps, and remove Davit’s taints, protection and memory')
    .addHelpText('after', examples('npx serverless remove && davit uninstall --cloud aws --cluster prod'))
    .action(async ({ json = false }: JsonFlag, command: Command) => {
      const local = sourcesOf(command, context);
      const settings = loadSettings(local);
      const live = await connectLive(settings, local, AbortSignal.timeout(TIME_LIMIT));
      const ports = { ...live, clock: systemClock, telemetry: telemetryOf(context, json) };
      const result = await uninstall({ settings, runId: randomUUID(), timeLimit: TIME_LIMIT }, ports);
      if (json) printJson(context, result);
      else context.stdout.write(renderBlocks([linesOf(result)], styleOf(context)));
      if (!result.forgotten && !result.dryRun) context.fail();
    });
};
