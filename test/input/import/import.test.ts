import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { describe, expect, it, onTestFinished } from 'vitest';
import { importText } from '../../../shared/input/import/import.ts';
import { readConfigFile } from '../../../shared/input/settings.ts';
import { runDavit } from '../../cli/run-davit.ts';

const SAMPLE = join(import.meta.dirname, 'deployment.yaml');
const manifest = readFileSync(SAMPLE, 'utf8');
const imported = (text, variables = {}) => importText(text, 'ca', new Map(Object.entries(variables)));
const configOf = (...given) => imported(...given).config;

const deployment = (container, name = 'ca', kind = 'Deployment') => ({
  kind,
  metadata: { name },
  spec: { template: { spec: { containers: [{ image: 'example.com/cluster-autoscaler:1', ...container }] } } },
});
const json = JSON.stringify;

const THEIR_DEFAULTS = { expander: ['least-waste'], 'balance-similar-node-groups': false };

describe('davit import', () => {
  it('prints a config that loads as it is, and lists what has no effect', async () => {
    const { status, stdout, stderr } = await runDavit(`import ${SAMPLE}`);
    const folder = mkdtempSync(join(tmpdir(), 'davit-import-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, 'davit.yaml'), stdout);
    expect(status).toBe(0);
    expect(readConfigFile(join(folder, 'davit.yaml'))).toEqual({
      cloud: 'aws',
      cluster: 'prod',
      nodes: ['1:10:general', '0:4:gpu'],
      'node-group-auto-discovery': ['asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/prod'],
      expander: ['priority', 'least-waste'],
      'balance-similar-node-groups': false,
      'scale-down-unneeded-time': '30m',
      'scale-down-utilization-threshold': 0.65,
      'skip-nodes-with-local-storage': false,
    });
    for (const text of [stdout, stderr]) {
      expect(text).toContain('--stderrthreshold, --v: Davit logs JSON lines');
      expect(text).not.toContain('hunter2');
    }
  });

  it('carries the flag for ProvisioningRequests over', async () => {
    const { stdout } = await runDavit('import --json -- --enable-provisioning-requests=true');
    expect(JSON.parse(stdout).config).toMatchObject({ 'enable-provisioning-requests': true });
  });

  it('reads standard input as Windows saves it, and flags after --', async () => {
    const piped = await runDavit('import --json', { input: `\uFEFF${manifest.replaceAll('\n', '\r\n')}` });
    expect(JSON.parse(piped.stdout)).toMatchObject(imported(manifest));
    const typed = await runDavit('import --json --env N=7 -- --max-nodes-total $(N) --scale-down-enabled');
    expect(JSON.parse(typed.stdout).config).toMatchObject({ 'max-nodes-total': 7, 'scale-down-enabled': true });
  });

  it.each([`import ${SAMPLE} -- --v=1`, `import ${SAMPLE} ${SAMPLE}`, 'import no-such.yaml', 'import'])(
    'ends with status 2 and no config for: %s',
    async (line) => expect(await runDavit(line)).toMatchObject({ status: 2, stdout: '' }),
  );
});

describe('every way of writing the flags gives the same config', () => {
  const flags = ['--nodes=1:5:w', '--expendable-pods-priority-cutoff=-5', '--enforce-node-group-min-size', '--v=4'];
  const line = flags.join(' ');
  const expected = {
    ...THEIR_DEFAULTS,
    nodes: ['1:5:w'],
    'expendable-pods-priority-cutoff': -5,
    'enforce-node-group-min-size': true,
  };
  const outdated = deployment({ args: ['--nodes=0:1:old'] }, 'ca-1', 'ReplicaSet');

  it.each(
    Object.entries({
      'one line': line,
      'lines with comments': `# ours\r\n${flags.join(' # why\r\n')}\r\n`,
      'a command with continuations': `./cluster-autoscaler \\\n  ${flags.join(' \\\n  ')} 1>>/var/log/ca.log 2>&1`,
      'spaces, quotes and single dashes': `-nodes "1:5:w" --expendable-pods-priority-cutoff -5 -enforce-node-group-min-size -v 4`,
      'a YAML list': flags.map((flag) => `  - ${flag}\n`).join(''),
      'a JSON list': json(['/cluster-autoscaler', ...flags]),
      'a container’s args': json({ args: flags }),
      'values as entries': json(
        deployment({ args: ['--nodes', '1:5:w', '--expendable-pods-priority-cutoff', -5, flags[2]] }),
      ),
      'a wrapper': json(deployment({ command: ['tini', '--', '/cluster-autoscaler'], args: flags })),
      'sh -c': json(
        deployment({ command: ['/bin/sh', '-ec'], args: [`set -x\nexec /cluster-autoscaler ${line} | tee -a log`] }),
      ),
      'sh -c with "$@"': json(deployment({ command: ['sh', '-c', './cluster-autoscaler "$@"', '--'], args: flags })),
      'flags in a variable': json(
        deployment({ command: ['bash', '-c', 'cluster-autoscaler $FLAGS'], env: [{ name: 'FLAGS', value: line }] }),
      ),
      'a List with an outdated ReplicaSet': json({ kind: 'List', items: [outdated, deployment({ args: flags })] }),
      'a static Pod': json({ kind: 'Pod', spec: deployment({ args: flags }).spec.template.spec }),
    }),
  )('%s', (_name, text) => expect(configOf(text)).toEqual(expected));

  it('JSON and YAML', () => expect(imported(json(loadAll(manifest).at(-1)))).toEqual(imported(manifest)));
});

const migUrl = (zone, name, project = 'acme') =>
  `https://www.googleapis.com/compute/v1/projects/${project}/zones/${zone}/instanceGroups/${name}`;

it.each([
  ['--cloud-provider=gce --cluster-name=prod', { cloud: 'gcp', cluster: 'prod' }],
  ['--ignore-taint=a --startup-taint=b --ignore-taint=c', { 'startup-taint': ['a', 'b', 'c'] }],
  ['--max-empty-bulk-delete=30', { 'max-scale-down-parallelism': 30 }],
  ['--max-scale-down-parallelism=5 --max-empty-bulk-delete=30', { 'max-scale-down-parallelism': 5 }],
  ['--drain-priority-config=1000:900,0:60', { 'max-graceful-termination-sec': 900 }],
  ['--expander=random --expander=grpc,most-pods', { expander: ['most-pods'] }],
  ['--balance-similar-node-groups=True --cluster-name=', { 'balance-similar-node-groups': true }],
  ['--namespace=autoscaling', {}],
  [
    '--node-group-auto-discovery=label:cluster-autoscaler-name=prod,max=9',
    { cloud: 'azure', cluster: 'prod', 'node-group-auto-discovery': ['label:cluster-autoscaler-name=prod,max=9'] },
  ],
  [
    `--nodes=1:3:${migUrl('europe-west1-b', 'a')} --nodes=0:3:${migUrl('europe-west1-c', 'b')}`,
    {
      cloud: 'gcp',
      'gcp-project': 'acme',
      'gcp-location': 'europe-west1',
      nodes: ['1:3:europe-west1-b/a', '0:3:europe-west1-c/b'],
    },
  ],
])('translates %s', (flags, config) => expect(configOf(flags)).toEqual({ ...THEIR_DEFAULTS, ...config }));

it('says why each flag is dropped, and what is left to do', () => {
  const { noEffect, notes } = imported(
    '--leader-elect-lease-duration 1m --max-node-total=3 --cloud-provider=azure --nodes=1:2:w',
  );
  expect(noEffect).toEqual([
    { flag: '--leader-elect-lease-duration', why: expect.stringContaining('own Lease') },
    { flag: '--max-node-total', why: expect.stringContaining('nearest setting is max-nodes-total') },
  ]);
  expect(notes.join('\n')).toMatch(/Set cluster .*usual tags.*azure-subscription.*expander is set to/s);
});

const usingVariable = (variable) => json(deployment({ args: [`--cluster-name=$(${variable.name})`], env: [variable] }));

it.each([
  ['--skip-nodes-with-system-pods false', /takes a switch without "=" as true/],
  ['--max-nodes-total', /--max-nodes-total needs a value/],
  ['--max-empty-bulk-delete=many', /--max-empty-bulk-delete: expected a whole number/],
  ['--cloud-provider=hetzner', /not with "hetzner"/],
  ['--v=4 hunter2', /the word after --v is neither/],
  ['--v –nodes=1:2:w', /two plain hyphens/],
  [json(['–nodes=1:2:w', '--v=4']), /two plain hyphens/],
  ['--cluster-name=<YOUR CLUSTER NAME>', /placeholder/],
  [json(['--cluster-name=<YOUR CLUSTER NAME>']), /placeholder/],
  [json(['--nodes=1:2:w --v=4']), /shares its entry/],
  [`--nodes=1:2:${migUrl('us-east1-b', 'a')} --nodes=1:2:${migUrl('us-east1-b', 'a', 'other')}`, /one project/],
  [usingVariable({ name: 'DB_PASSWORD', value: 'hunter2' }), /DB_PASSWORD, which may be a secret/],
  [usingVariable({ name: 'NAME', valueFrom: { secretKeyRef: {} } }), /pass --env NAME=VALUE/],
  [json(deployment({ env: { TOKEN: 'hunter2' } })), /env: expected a list/],
  [json([deployment({ args: ['--v=1'] }, 'a'), deployment({ args: ['--v=2'] }, 'b')]), /Deployment a and Deployment b/],
  ['replicaCount: 2\n', /helm template/],
])('refuses %s', (text, cause) => {
  expect(() => imported(text)).toThrow(cause);
  expect(() => imported(text)).not.toThrow('hunter2');
});

it('does not call device claims unsupported', async () => {
  const { stdout } = await runDavit('import -- --cloud-provider=aws --enable-dynamic-resource-allocation=true');
  expect(stdout).toContain('Davit always judges device claims.');
});
