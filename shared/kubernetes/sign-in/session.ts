import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { abortable } from '../../model/abortable.ts';
import type { Environment } from '../../model/environment.ts';
import { InputError } from '../../model/errors.ts';
import type { Provider } from '../../model/ports/provider.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { type Access, managedAccess } from './access.ts';
import { accessFromFiles, accessFromSecret } from './kubeconfig.ts';

export interface Connection {
  readonly settings: Settings;
  readonly env: Environment;
  /** As kubectl's `--context`. It names a context in this machine's kubeconfig, so no other source is tried. */
  readonly context?: string | undefined;
  readonly provider?: Pick<Provider, 'signIn' | 'readSecret'> | undefined;
}

export interface Session {
  readonly endpointFromCloud: boolean;
  current(): Access;
  /** Signs in afresh after `refused` met a 401. Calls that were refused together share one sign-in. */
  renew(refused: Access, signal: AbortSignal): Promise<void>;
}

interface Source {
  readonly fromCloud?: true;
  signIn(signal: AbortSignal): Promise<Access>;
}

function chooseSource({ settings, env, context, provider }: Connection): Source {
  const files = (paths: string[]): Source => ({ signIn: () => accessFromFiles(paths, context) });
  const named = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (named.length > 0) return files(named);

  const secret = settings['kubeconfig-secret'];
  if (secret && !context) {
    if (!provider) throw new InputError('The setting kubeconfig-secret needs a cloud to read it from. Set "cloud".');
    return {
      signIn: async (signal) => accessFromSecret(secret, await provider.readSecret(secret, signal)),
    };
  }
  if (settings.cluster && provider && !context) {
    return { fromCloud: true, signIn: async (signal) => managedAccess(await provider.signIn(signal)) };
  }
  const home = env.HOME ?? env.USERPROFILE;
  const usual = home && join(home, '.kube', 'config');
  if (usual && existsSync(usual)) return files([usual]);
  if (context)
    throw new InputError(`--context ${context} needs a kubeconfig. Set KUBECONFIG, or create ~/.kube/config.`);
  throw new InputError(
    'No cluster to connect to. Set KUBECONFIG, or the settings "cloud" and "cluster" for a managed cluster, or "kubeconfig-secret".',
  );
}

export async function openSession(connection: Connection, signal: AbortSignal): Promise<Session> {
  const source = chooseSource(connection);
  let access = await source.signIn(signal);
  let renewal: Promise<void> | undefined;

  async function signInAgain(renewSignal: AbortSignal): Promise<void> {
    try {
      access = await source.signIn(renewSignal);
    } finally {
      renewal = undefined;
    }
  }

  return {
    endpointFromCloud: source.fromCloud ?? false,
    current: () => access,
    async renew(refused, renewSignal) {
      if (refused !== access) return;
      renewal ??= signInAgain(renewSignal);
      await abortable(renewal, renewSignal);
    },
  };
}
