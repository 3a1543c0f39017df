import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createAdmin } from './admin.ts';
import { auditPolicy, createAudit } from './audit.ts';
import { startServer, untilReady, waitFor, withFreshPorts } from './processes.ts';
import { untilSchedulerKnowsNodes } from './scheduler.ts';

const RBAC_FILE = join(import.meta.dirname, '../../../infra/kubernetes/rbac.yaml');
const CONTROLLERS = [
  'deployment',
  'replicaset',
  'daemonset',
  'disruption',
  'garbagecollector',
  'resource-claim-controller',
];
const USERS = {
  admin: ['system:masters'],
  scaler: ['davit:scaler'],
  reaper: ['davit:reaper'],
  watcher: ['davit:watcher'],
  davit: ['davit:scaler', 'davit:reaper', 'davit:watcher'],
  operator: ['system:masters'],
  nobody: [],
};
// Start-up is mostly garbage collection otherwise.
const GO_ENV = { GOGC: '400', GOMEMLIMIT: '3GiB' };

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export const kubeconfigText = ({ url, ca, token }) =>
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority-data': ca && btoa(ca) } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  });

function startEtcd(folder, clientPort, peerPort) {
  const [client, peer] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  const settings = {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': client,
    'advertise-client-urls': client,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
    'heartbeat-interval': 10,
    'election-timeout': 100,
    'quota-backend-bytes': 8 * 2 ** 30,
    'unsafe-no-fsync': true,
    'log-level': 'error',
  };
  return { ...startServer('etcd', flags(settings)), url: client };
}

function startApiServer({ folder, save, users, tokens, etcd, port, extraFlags, goEnv }) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = save('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const rows = Object.entries(users).map(([user, groups]) => `${tokens[user]},${user},${user},"${groups}"\n`);
  const audited = Object.keys(users).filter((user) => user !== 'admin');
  const settings = {
    'etcd-servers': etcd.url,
    'cert-dir': folder,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.96.0.0/24',
    'token-auth-file': save('tokens.csv', rows.join('')),
    'authorization-mode': 'RBAC',
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-account-issuer': 'https://localhost',
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
    'allow-privileged': true,
    'audit-policy-file': save('audit-policy.json', JSON.stringify(auditPolicy(audited))),
    'audit-log-path': save('audit.log', ''),
    ...extraFlags,
  };
  return startServer('kube-apiserver', flags(settings), goEnv);
}

function startComponent(program, kubeconfig, more) {
  const settings = { kubeconfig, 'leader-elect': false, 'secure-port': 0, 'kube-api-qps': 500, 'kube-api-burst': 500 };
  return startServer(program, flags({ ...settings, ...more }), GO_ENV);
}

async function isServing(admin) {
  try {
    await admin.request('GET', '/readyz');
    return (await admin.get('Namespace', 'default')) && (await admin.get('Namespace', 'kube-system'));
  } finally {
    admin.close();
  }
}

async function installRbac(admin) {
  await admin.createFromYaml(readFileSync(RBAC_FILE, 'utf8'));
  const may = async (group, resourceAttributes) => {
    const spec = { groups: [group], resourceAttributes: { verb: 'get', ...resourceAttributes } };
    return (await admin.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
  };
  const memory = { resource: 'configmaps', namespace: 'kube-system', name: 'davit-memory' };
  await waitFor(
    'RBAC',
    async () => (await may('davit:reaper', memory)) && may('davit:watcher', { verb: 'list', resource: 'pods' }),
  );
}

/** Starts etcd and kube-apiserver on loopback, with Davit's RBAC. docs/testing.md lists the options. */
export function startControlPlane({
  scheduler,
  controllers,
  rbac = true,
  users: moreUsers,
  apiServerFlags,
  goEnv = GO_ENV,
} = {}) {
  return withFreshPorts(3, async ([port, ...etcdPorts]) => {
    const folder = mkdtempSync(join(tmpdir(), 'davit-cluster-'));
    const removeFolder = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    process.once('exit', removeFolder);
    const save = (name, content) => {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    };
    const users = { ...USERS, ...moreUsers };
    const tokens = Object.fromEntries(Object.keys(users).map((user) => [user, randomUUID()]));
    const url = `https://127.0.0.1:${port}`;
    const readCa = () => readFileSync(join(folder, 'apiserver.crt'), 'utf8');

    const etcd = startEtcd(folder, ...etcdPorts);
    const servers = [
      etcd,
      startApiServer({ folder, save, users, tokens, etcd, port, extraFlags: apiServerFlags, goEnv }),
    ];
    const connect = () => createAdmin({ url, ca: readCa(), token: tokens.admin });
    await untilReady('the API server', servers, async () => isServing(connect()));

    const admin = connect();
    const ca = readCa();
    const configs = Object.fromEntries(
      Object.entries(tokens).map(([user, token]) => [
        user,
        save(`${user}.kubeconfig`, kubeconfigText({ url, ca, token })),
      ]),
    );
    if (scheduler) servers.push(startComponent('kube-scheduler', configs.admin));
    if (controllers) {
      const chosen = controllers === true ? CONTROLLERS : controllers;
      servers.push(startComponent('kube-controller-manager', configs.admin, { controllers: chosen }));
    }
    if (rbac) await installRbac(admin);
    const audit = createAudit(join(folder, 'audit.log'));
    return {
      url,
      ca,
      folder,
      etcdUrl: etcd.url,
      admin,
      audit,
      token: (user = 'admin') => tokens[user],
      kubeconfig: (user = 'admin') => configs[user],
      async reset() {
        await admin.reset();
        if (scheduler) await untilSchedulerKnowsNodes({ admin });
        audit.clear();
      },
      async stop() {
        admin.close();
        await Promise.all(servers.map((server) => server.stop()));
        process.off('exit', removeFolder);
        removeFolder();
      },
    };
  });
}
