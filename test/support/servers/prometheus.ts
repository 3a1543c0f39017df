import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../../scripts/tools.ts';
import { startServer, untilReady, withFreshPorts } from './processes.ts';

const [USERNAME, PASSWORD] = ['davit', 'open sesame'];
const BCRYPT_OF_PASSWORD = '$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy';

/** A real Prometheus that takes remote writes, behind basic authentication. It scrapes nothing. */
export function startPrometheus(ruleFiles = []) {
  return withFreshPorts(1, async ([port]) => {
    const folder = mkdtempSync(join(tmpdir(), 'davit-prometheus-'));
    writeFileSync(join(folder, 'config.yml'), JSON.stringify({ rule_files: ruleFiles }));
    writeFileSync(join(folder, 'web.yml'), JSON.stringify({ basic_auth_users: { [USERNAME]: BCRYPT_OF_PASSWORD } }));
    const server = startServer(findProgram('prometheus', 'prometheus'), [
      `--config.file=${folder}/config.yml`,
      `--web.config.file=${folder}/web.yml`,
      `--storage.tsdb.path=${folder}/data`,
      `--web.listen-address=127.0.0.1:${port}`,
      '--web.enable-remote-write-receiver',
    ]);
    const api = `http://127.0.0.1:${port}/api/v1`;
    async function get(path, query = {}) {
      const headers = { authorization: `Basic ${btoa(`${USERNAME}:${PASSWORD}`)}` };
      const { data, error } = await (await fetch(`${api}/${path}?${new URLSearchParams(query)}`, { headers })).json();
      if (error) throw new Error(error);
      return data;
    }
    await untilReady('Prometheus', [server], () => get('query', { query: '1' }));
    return {
      get,
      settings: {
        'prometheus-remote-write': `${api}/write`,
        'prometheus-username': USERNAME,
        'prometheus-password': PASSWORD,
      },
      async stop() {
        await server.stop();
        rmSync(folder, { recursive: true });
      },
    };
  });
}
