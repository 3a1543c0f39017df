import type { Notice } from '../../shared/model/notice.ts';
import type { Role } from '../../shared/model/plan.ts';
import { settingsSchema } from '../../shared/model/settings/settings.ts';
import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { run } from '../../shared/run/run.ts';
import { type Call, reliableCarrier } from '../../shared/simulation/calls.ts';
import { invoke, resultOf } from '../../shared/simulation/platform.ts';
import { World, type WorldSpec } from '../../shared/simulation/world.ts';

interface RunOptions {
  /** Laid over the simulation's. */
  settings?: object;
  timeLimit?: number;
  woken?: boolean;
  byHand?: boolean;
  /** More ports, such as `history`. */
  ports?: object;
  notices?: Notice[];
  /** Stands before every call: `(call, send, clock) => send()`. It may throw, wait, change the world or kill `clock`. */
  intercept?: (call: Call, send: () => Promise<unknown>, clock) => Promise<unknown>;
}

/** The real run loop on an embedded world, whose first pods have been scheduled. */
export async function simulate(spec: WorldSpec, written = {}) {
  const world = new World(spec);
  const calls: Call[] = [];
  const logs = [];
  let runs = 0;
  await world.advance(10 * SECOND);

  /** Starts a run without letting time pass, and promises its `Ending`. */
  function start(
    role: Role,
    {
      settings,
      notices,
      woken,
      byHand,
      ports: more,
      timeLimit = MINUTE,
      intercept = (_call, send) => send(),
    }: RunOptions = {},
  ) {
    const carrier = (sender) => {
      const carry = reliableCarrier(world, sender);
      return async (call, serve, signal) => {
        calls.push(call);
        return intercept(call, () => carry(call, serve, signal), sender);
      };
    };
    const request = {
      role,
      runId: `run-${++runs}`,
      timeLimit,
      woken,
      byHand,
      notices,
      settings: settingsSchema.parse({ ...written, ...settings }),
    };
    return invoke(world, { timeLimit, carrier, log: (line) => logs.push(line) }, (ports) =>
      run(request, { ...ports, ...more }),
    );
  }

  const scale = (options?: RunOptions) => resultOf(world, start('scaler', options));
  const reap = (options?: RunOptions) => resultOf(world, start('reaper', options));

  /** The scaler every minute and the reaper every other, with all their results. */
  async function runFor(duration: number, options?: RunOptions) {
    const results = [];
    for (let minute = 0; minute * MINUTE < duration; minute++) {
      const next = world.now + MINUTE;
      results.push(await scale(options));
      if (minute % 2 === 1) results.push(await reap(options));
      await world.advance(Math.max(0, next - world.now));
    }
    return results;
  }

  return { world, calls, logs, start, scale, reap, runFor };
}

/** For `intercept`: the process dies here. */
export function die(clock) {
  clock.kill();
  return new Promise(() => {});
}
