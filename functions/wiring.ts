import { loadSettings, SETTINGS_VARIABLE } from '../shared/input/settings.ts';
import { connectCluster, type KubernetesCluster } from '../shared/kubernetes/connect.ts';
import { once } from '../shared/model/once.ts';
import type { Role } from '../shared/model/plan.ts';
import type { Provider } from '../shared/model/ports/provider.ts';
import type { Wake } from '../shared/model/ports/wake.ts';
import { checkPools } from '../shared/model/settings/pools.ts';
import type { Settings } from '../shared/model/settings/settings.ts';
import type { Trigger } from '../shared/model/trigger.ts';
import { notifierFor } from '../shared/notifications/webhook.ts';
import { type Connection, type Functions, functionsOf } from '../shared/run/invocation.ts';
import type { Question } from '../shared/run/request.ts';
import { systemClock } from '../shared/run/system-clock.ts';
import { historyStoreFor } from './history-store.ts';
import { metricsSinkFor } from './metrics-sink.ts';

/** What differs from cloud to cloud. */
export interface Platform {
  readonly cloud: NonNullable<Settings['cloud']>;
  provider(settings: Settings): Provider;
  wake(settings: Settings): Wake;
  triggerOf(event: unknown): Trigger;
  /** The text of `DAVIT_SETTINGS`, where the platform keeps it outside the environment. It may throw. */
  settingsText?(): string | undefined;
}

type Connected = Connection & { readonly cluster: KubernetesCluster };

/** Each part is built on first use, so that a bad setting fails an invocation with its message and not the import. */
export function createFunctions(platform: Platform, env: NodeJS.ProcessEnv): Functions {
  const settings = once((): Settings => {
    const text = platform.settingsText?.() ?? env[SETTINGS_VARIABLE];
    return { ...loadSettings({ env: { ...env, [SETTINGS_VARIABLE]: text } }), cloud: platform.cloud };
  });
  const provider = once(() => {
    checkPools(settings(), platform.cloud);
    return platform.provider(settings());
  });
  const history = once(() => historyStoreFor(settings(), async () => provider(), platform.cloud));
  let connection: Connected | undefined;

  async function connect(signal: AbortSignal): Promise<Connected> {
    connection ??= {
      cloud: provider().cloud,
      cluster: await connectCluster({ settings: settings(), env, provider: provider() }, signal),
    };
    return connection;
  }

  /** Loaded on first use, as most instances are never asked anything. */
  async function answer(question: Question, role: Role, signal: AbortSignal): Promise<object> {
    const asked = {
      settings: settings(),
      provider: provider(),
      role,
      history: history(),
      connect: () => connect(signal),
    };
    if ('why' in question) return (await import('./why.ts')).answerWhy(question, asked, signal);
    return (await import('./doctor.ts')).examine(asked, signal);
  }

  return functionsOf({
    clock: systemClock,
    async run(request, ports) {
      const endsAt = systemClock.now() + request.timeLimit;
      const { run } = await import('../shared/run/run.ts');
      return run({ ...request, timeLimit: endsAt - systemClock.now() }, ports);
    },
    triggerOf: platform.triggerOf,
    settings,
    wake: once(() => platform.wake(settings())),
    notifier: () => notifierFor(settings(), (...given) => provider().readSecret(...given)),
    history,
    metrics: once(() => metricsSinkFor(settings(), async () => provider())),
    connect,
    answer,
  });
}
