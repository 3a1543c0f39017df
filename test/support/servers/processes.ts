import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, howToGet } from '../../../scripts/tools.ts';
import { OFFLINE_ENV } from '../setup-offline.ts';

/** Polls until `check` returns something truthy, and returns that. An error from `check` ends the wait. */
export async function waitFor(what, check, { timeout = 120_000, interval = 50 } = {}) {
  const deadline = Date.now() + timeout;
  while (Date.now() < deadline) {
    const result = await check();
    if (result) return result;
    await sleep(interval);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

// The pipe on standard input closes however this process ends, SIGKILL included. The shell then ends its own group.
const TIED_TO_PARENT = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null';

/** conda-forge's etcd is too old for the API server to answer a consistent list from its cache, so another can be named. */
export const serverFile = (program) => (program === 'etcd' && process.env.TEST_ETCD) || findProgram('servers', program);

/** The minor version of the installed Kubernetes. */
export const kubernetesMinor = () =>
  Number(/v1\.(\d+)/.exec(execFileSync(serverFile('kube-scheduler'), ['--version'], { encoding: 'utf8' }))[1]);

/** Starts a server that cannot outlive this process: one of the installed tools by name, or any program by path. */
export function startServer(program, args, env = {}) {
  const file = isAbsolute(program) ? program : serverFile(program);
  if (!file) throw new Error(`${program} is missing. Run "node scripts/install-tools.ts". ${howToGet('servers')}`);
  const child = spawn('/bin/sh', ['-c', TIED_TO_PARENT, 'sh', file, ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
    env: { PATH: process.env.PATH, ...OFFLINE_ENV, ...env },
  });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const exited = once(child, 'exit');
  return {
    pid: child.pid,
    assertRunning() {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${program} ended:\n${log}`);
    },
    async stop() {
      child.stdin.destroy();
      await exited;
    },
  };
}

/** Another process can take a free port before the server binds it, so a failed start is tried again. */
export async function withFreshPorts(count, start) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start(await freePorts(count));
    } catch (error) {
      if (attempt === 3 || !/already in use|is in use/.test(error.message)) throw error;
    }
  }
}

/** Waits until `probe` succeeds. If one of the servers ends first, all are stopped. */
export async function untilReady(what, servers, probe) {
  try {
    await waitFor(what, () => {
      for (const server of servers) server.assertRunning();
      return probe().catch(() => false);
    });
  } catch (error) {
    await Promise.all(servers.map((server) => server.stop()));
    throw error;
  }
}
