import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeError, InputError } from '../../shared/model/errors.ts';
import { harmless, harmlessLines } from '../../shared/model/text.ts';
import { VERSION } from '../../shared/model/version.ts';
import { type Context, examples } from './command.ts';
import { addAdvise } from './commands/advise.ts';
import { addPause, addResume, addWake } from './commands/controls.ts';
import { addDemo } from './commands/demo.ts';
import { addDoctor } from './commands/doctor.ts';
import { addDrain } from './commands/drain.ts';
import { addHistory } from './commands/history.ts';
import { addImport } from './commands/import.ts';
import { addInit } from './commands/init.ts';
import { addLocal } from './commands/local.ts';
import { addPlan } from './commands/plan.ts';
import { addReplay } from './commands/replay.ts';
import { addReap, addScale } from './commands/run.ts';
import { addSettings } from './commands/settings.ts';
import { addSimulate } from './commands/simulate.ts';
import { addSnapshot } from './commands/snapshot.ts';
import { addUninstall } from './commands/uninstall.ts';
import { addVerify } from './commands/verify.ts';
import { addWhy } from './commands/why.ts';
import { spellOutSwitches, withContext } from './setting-flags.ts';
import type { Terminal } from './terminal.ts';
import { withHint } from './usage-hints.ts';

const COMMANDS = [
  addDemo,
  addPlan,
  addWhy,
  addHistory,
  addReplay,
  addAdvise,
  addSimulate,
  addDoctor,
  addVerify,
  addScale,
  addReap,
  addLocal,
  addSnapshot,
  addPause,
  addResume,
  addWake,
  addDrain,
  addUninstall,
  addInit,
  addImport,
  addSettings,
];

const EXIT = { done: 0, failed: 1, badInput: 2 };

function createProgram(context: Context): Command {
  // As in kubectl, --context may also come before the command.
  const program = withContext(new Command('davit'))
    .description(manifest.description)
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => context.stdout.write(text),
      writeErr: (text) => context.stderr.write(text),
      outputError: (message, write) => write(harmlessLines(withHint(message))),
    })
    .addHelpText(
      'after',
      `${examples('davit demo', 'davit doctor --cloud aws --cluster prod', 'davit why pod/shop/api-0', 'davit plan snapshot.json --json')}\n\nExit status: 0 done, 1 the run failed or doctor found an error, 2 bad usage or input.`,
    );
  for (const add of COMMANDS) add(program, context);
  return program;
}

/** Returns the exit status. */
export async function runProgram(args: readonly string[], terminal: Terminal): Promise<number> {
  let status = EXIT.done;
  const fail = (): void => {
    status = EXIT.failed;
  };
  try {
    await createProgram({ ...terminal, fail }).parseAsync(spellOutSwitches(args), { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    terminal.stderr.write(`davit: ${harmless(describeError(error))}\n`);
    if (error instanceof InputError) return EXIT.badInput;
    terminal.stderr.write('`davit doctor` checks the way to the cluster and to the cloud, each by itself.\n');
    return EXIT.failed;
  }
}
