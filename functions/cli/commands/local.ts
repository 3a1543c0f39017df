import type { Command } from 'commander';
import { loadSettings } from '../../../shared/input/settings.ts';
import { once } from '../../../shared/model/once.ts';
import type { Telemetry } from '../../../shared/model/ports/telemetry.ts';
import { formatInstant } from '../../../shared/model/time.ts';
import { runLocally } from '../../../shared/run/local.ts';
import { systemClock } from '../../../shared/run/system-clock.ts';
import { type AddCommand, type Context, examples } from '../command.ts';
import { connectLive, liveHistory, liveMetrics, liveNotifier, TIME_LIMIT } from '../live.ts';
import { sourcesOf, withSettings } from '../setting-flags.ts';
import { telemetryOf } from '../terminal.ts';

const readableLog = ({ stdout }: Context): Telemetry => ({
  log: ({ severity, message }) => stdout.write(`${formatInstant(Date.now())} ${severity.padEnd(7)} ${message}\n`),
});

export const addLocal: AddCommand = (program, context) => {
  withSettings(program.command('local'))
    .description('run watcher, scaler and reaper in this process until it is interrupted')
    .option('--json', 'log JSON lines on standard error')
    .addHelpText('after', examples('davit local --cloud aws --cluster prod --dry-run'))
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const local = sourcesOf(command, context);
      const settings = loadSettings(local);
      const connection = await connectLive(settings, local, AbortSignal.timeout(TIME_LIMIT));
      const stop = new AbortController();
      // Runs in progress finish. A second signal ends the process at once, which is safe too.
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      const deployment = {
        clock: systemClock,
        settings: () => settings,
        connect: async () => connection,
        notifier: () => liveNotifier(settings, local.env),
        history: once(() => liveHistory(settings, local.env)),
        metrics: once(() => liveMetrics(settings, local.env)),
      };
      await runLocally(deployment, json ? telemetryOf(context, true) : readableLog(context), stop.signal);
    });
};
