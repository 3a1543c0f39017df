import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { renderPlan } from '../../../shared/explain/terminal/plan.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import { hasFailed, type Role } from '../../../shared/model/plan.ts';
import { run } from '../../../shared/run/run.ts';
import { systemClock } from '../../../shared/run/system-clock.ts';
import { type AddCommand, examples } from '../command.ts';
import { type OutputFlags, withOutput } from '../flags.ts';
import { connectLive, liveHistory, liveMetrics, liveNotifier, TIME_LIMIT } from '../live.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { printJson, styleOf, telemetryOf, withProgress } from '../terminal.ts';

const addRun =
  (name: string, role: Role, description: string): AddCommand =>
  (program, context) => {
    withSettings(withOutput(program.command(name)))
      .description(description)
      .addHelpText(
        'after',
        examples(
          `davit ${name} --cloud aws --cluster prod --dry-run    # writes nothing anywhere`,
          `davit ${name} --config davit.yaml --json`,
        ),
      )
      .action(async (flags: OutputFlags, command: Command) => {
        const local = sourcesOf(command, context);
        const settings = loadSettings(local);
        const telemetry = telemetryOf(context, flags.json ?? false);
        const result = await withProgress(context, `Running the ${role}`, async () => {
          const live = await connectLive(settings, local, AbortSignal.timeout(TIME_LIMIT));
          const request = { role, settings, runId: randomUUID(), timeLimit: TIME_LIMIT, byCommand: true };
          return run(request, {
            ...live,
            clock: systemClock,
            telemetry,
            notifier: liveNotifier(settings, local.env),
            history: liveHistory(settings, local.env),
            metrics: liveMetrics(settings, local.env),
          });
        });
        // The verdicts on pods and nodes tell of what the scaler does, and would read as this run's doing.
        const own = role === 'reaper' ? { ...result, pods: [], nodes: [] } : result;
        if (flags.json) printJson(context, result);
        else context.stdout.write(renderPlan(own, { ...styleOf(context), all: flags.all }));
        if (hasFailed(result)) context.fail();
      });
  };

export const addScale = addRun('scale', 'scaler', 'run the scaler once: grow groups and remove unneeded nodes');
export const addReap = addRun('reap', 'reaper', 'run the reaper once: delete VMs that never became nodes');
