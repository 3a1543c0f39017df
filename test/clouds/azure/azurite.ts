// Azurite, Microsoft's own emulator of Azure Storage.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { childEnv } from '../../support/servers/index.ts';
import { startServer, untilReady, withFreshPorts } from '../../support/servers/processes.ts';
import { trustedCertificate } from './stand-in/certificate.ts';

/** Azurite checks a token's issuer, audience and lifetime, and not its signature. */
function tokenFor(aud) {
  const now = Math.floor(Date.now() / 1000);
  const claims = { aud, iss: 'https://sts.windows.net/tenant/', iat: now - 60, nbf: now - 60, exp: now + 3600 };
  return `${[{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}

export const credential = {
  getToken: async ([scope]) => ({
    token: tokenFor(scope.replace('/.default', '')),
    expiresOnTimestamp: Date.now() + 3_600_000,
  }),
};

/** Starts the service `queue` or `blob`, and makes the queue or the container at the path `first`. */
export async function startAzurite(service, first) {
  const home = mkdtempSync(join(tmpdir(), 'davit-azurite-'));
  const pems = await trustedCertificate();
  const pem = join(home, 'server.pem');
  writeFileSync(pem, `${pems.key}\n${pems.cert}`);
  return withFreshPorts(1, async ([port]) => {
    const account = `https://127.0.0.1:${port}/devstoreaccount1`;
    const headers = { authorization: `Bearer ${tokenFor('https://storage.azure.com')}`, 'x-ms-version': '2023-11-03' };
    const ask = (method, path) => fetch(`${account}/${path}`, { method, headers });
    const args = [
      createRequire(import.meta.url).resolve(`azurite/dist/src/${service}/main.js`),
      ...[`--${service}Host`, '127.0.0.1', `--${service}Port`, String(port)],
      ...['--disableTelemetry', '--inMemoryPersistence', '--oauth', 'basic', '--cert', pem, '--key', pem],
    ];
    const server = startServer(process.execPath, args, childEnv());
    await untilReady('Azurite', [server], () => ask('PUT', first));
    async function stop() {
      await server.stop();
      rmSync(home, { recursive: true });
    }
    return { account, pems, ask, stop };
  });
}
