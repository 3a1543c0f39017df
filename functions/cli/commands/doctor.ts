import type { Command } from 'commander';
import { diagnose } from '../../../shared/explain/doctor/diagnose.ts';
import { renderDiagnosis } from '../../../shared/explain/doctor/render.ts';
import { type Diagnosis, hasErrors } from '../../../shared/explain/doctor/types.ts';
import type { SettingsOrigin } from '../../../shared/explain/why/explanation.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import type { KubernetesCluster } from '../../../shared/kubernetes/connect.ts';
import { SECOND } from '../../../shared/model/time.ts';
import { examine } from '../../doctor.ts';
import { type AddCommand, examples } from '../command.ts';
import { deployedSettings } from '../deployed-settings.ts';
import { type OutputFlags, withOutput } from '../flags.ts';
import { connectToCluster, liveHistory, providerFor, TIME_LIMIT } from '../live.ts';
import { loadPlanInput } from '../plan-input.ts';
import { type LocalSources, sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf, type Terminal, withProgress } from '../terminal.ts';

const SETTINGS_TIME = 20 * SECOND;
const UNREAD_ORIGIN: SettingsOrigin = {
  source: 'Local',
  message: 'Settings: this machine’s, as the deployed ones could not be read.',
};

type Report = Diagnosis & { readonly settings: SettingsOrigin };

async function fromFiles(files: readonly string[], local: LocalSources, terminal: Terminal): Promise<Report> {
  const { input, origin } = await loadPlanInput({ files }, local, terminal);
  const { snapshot, ...rest } = input;
  return { ...diagnose({ ...rest, cluster: snapshot, cloud: snapshot }), settings: origin };
}

async function live(local: LocalSources): Promise<Report> {
  const own = loadSettings(local);
  const signal = AbortSignal.timeout(TIME_LIMIT);
  const connecting = connectToCluster(own, local, signal);
  // What keeps the deployed settings from being read stops the examination too, which reports it.
  const deployed = await connecting
    .then((cluster) => deployedSettings(cluster, local, AbortSignal.timeout(SETTINGS_TIME)))
    .catch(() => undefined);
  const settings = deployed?.settings ?? own;
  const connect = async (): Promise<{ cluster: KubernetesCluster }> => ({ cluster: await connecting });
  const history = liveHistory(settings, local.env);
  const diagnosis = await examine({ settings, provider: providerFor(settings, local.env), history, connect }, signal);
  return { ...diagnosis, settings: deployed?.origin ?? UNREAD_ORIGIN };
}

export const addDoctor: AddCommand = (program, context) => {
  withSettings(withOutput(program.command('doctor')))
    .description('check the set-up and say how to mend it, changing nothing; status 1 if it finds an error')
    .option('--snapshot <files...>', 'check snapshot files in place of the live cluster; - is standard input')
    .addHelpText('after', examples('davit doctor --cloud aws --cluster prod', 'davit doctor --snapshot snapshot.json'))
    .action(async ({ snapshot, json, all }: OutputFlags & { snapshot?: string[] }, command: Command) => {
      const sources = sourcesOf(command, context);
      const report = await (snapshot
        ? fromFiles(snapshot, sources, context)
        : withProgress(context, 'Checking the cluster and the cloud', () => live(sources)));
      if (json) printJson(context, report);
      else
        context.stdout.write(renderDiagnosis(report, { ...styleOf(context), all, footnote: report.settings.message }));
      if (hasErrors(report)) context.fail();
    });
};
