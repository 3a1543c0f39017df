import { InputError } from '../model/errors.ts';
import type { Post } from '../model/ports/metrics.ts';
import type { Provider } from '../model/ports/provider.ts';
import { credential } from '../model/settings/prometheus.ts';
import type { Settings } from '../model/settings/settings.ts';

export interface Authorization {
  readonly headers: Post['headers'];
  /** What must not be logged, should the receiver repeat it. */
  readonly secrets: readonly string[];
}

export interface Authorizer {
  authorize(post: Post, signal: AbortSignal): Promise<Authorization>;
  /** The next push reads the secret again, so that a new one needs no deployment. */
  forget(): void;
}

/** Why the settings name no one way to sign in, if so. */
function contradictionIn(settings: Settings): string | undefined {
  const has = (name: 'bearer-token' | 'username' | 'password' | 'credentials-secret' | 'sigv4-region'): boolean =>
    settings[`prometheus-${name}`] !== undefined;
  if (has('sigv4-region') && (has('bearer-token') || has('username') || has('password') || has('credentials-secret')))
    return 'prometheus-sigv4-region takes no token, user or password.';
  if (has('bearer-token') && (has('username') || has('password')))
    return 'Give prometheus-bearer-token, or a user and a password, but not both.';
  if (has('password') && !has('username')) return 'prometheus-password needs prometheus-username.';
  if (has('username') && !has('password') && !has('credentials-secret'))
    return 'prometheus-username needs prometheus-password or prometheus-credentials-secret.';
  return undefined;
}

export function authorizerFor(settings: Settings, provider: () => Promise<Provider>): Authorizer {
  const {
    'prometheus-username': username,
    'prometheus-credentials-secret': secretName,
    'prometheus-sigv4-region': region,
  } = settings;
  let fromStore: string | undefined;

  async function tokenOrPassword(signal: AbortSignal): Promise<string | undefined> {
    const given = settings['prometheus-bearer-token'] ?? settings['prometheus-password'];
    if (given !== undefined || secretName === undefined) return given;
    fromStore ??= credential.safeParse(await (await provider()).readSecret(secretName, signal)).data;
    if (fromStore !== undefined) return fromStore;
    throw new InputError(`Secret ${secretName} must hold the ${username ? 'password' : 'token'} on one line.`);
  }

  async function sign(post: Post, region: string): Promise<Authorization> {
    const { signPush } = await provider();
    if (!signPush) throw new InputError('prometheus-sigv4-region works only on AWS.');
    const headers = await signPush(post, region);
    const token = headers['x-amz-security-token'];
    return { headers, secrets: token ? [token] : [] };
  }

  return {
    async authorize(post, signal) {
      const contradiction = contradictionIn(settings);
      if (contradiction) throw new InputError(contradiction);
      if (region) return sign(post, region);
      const secret = await tokenOrPassword(signal);
      if (secret === undefined) return { headers: post.headers, secrets: [] };
      // A token is often copied with its scheme.
      const sent = username
        ? Buffer.from(`${username}:${secret}`).toString('base64')
        : secret.replace(/^bearer +/i, '');
      const authorization = `${username ? 'Basic' : 'Bearer'} ${sent}`;
      return { headers: { ...post.headers, authorization }, secrets: [sent, secret] };
    },
    forget() {
      fromStore = undefined;
    },
  };
}
