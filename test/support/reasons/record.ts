// Runs before every test file, and notes the reason codes that the real code hands out. reporter.ts adds them up.
import { afterEach, vi } from 'vitest';
import { codesFromDriver, codesIn } from './codes.ts';

// Files that share their modules also share the first one's mocks.
const PRODUCED = Symbol.for('davit.producedReasons');
globalThis[PRODUCED] ??= new Set();
const produced = globalThis[PRODUCED];

function add(codes) {
  for (const code of codes) produced.add(code);
}

const note = (result) => add(codesIn(result));

/** `target` with one function that works as before, and whose results `watch` also sees. */
function watching(target, name, watch) {
  const original = target[name];
  return function (...given) {
    const result = original.apply(this, given);
    if (result instanceof Promise) result.then(watch, () => {});
    else watch(result);
    return result;
  };
}

async function watched(load, name, watch = note) {
  const module = await load();
  return { ...module, [name]: watching(module, name, watch) };
}

function watchDriver({ cloud }) {
  cloud.checkAccess = watching(cloud, 'checkAccess', (findings) => add(codesFromDriver(findings)));
  cloud.discover = watching(cloud, 'discover', ({ groups }) =>
    add(codesFromDriver(groups.flatMap(({ advice }) => advice))),
  );
}

vi.mock('../../../shared/planning/plan.ts', (load) => watched(load, 'plan', ({ plan }) => note(plan)));
vi.mock('../../../shared/planning/uninstall.ts', (load) => watched(load, 'planUninstall'));
vi.mock('../../../shared/run/run.ts', (load) => watched(load, 'run'));
vi.mock('../../../shared/explain/doctor/diagnose.ts', (load) => watched(load, 'diagnose'));
vi.mock('../../../shared/clouds/aws/provider.ts', (load) => watched(load, 'createAwsProvider', watchDriver));
vi.mock('../../../shared/clouds/azure/provider.ts', (load) => watched(load, 'createAzureProvider', watchDriver));
vi.mock('../../../shared/clouds/gcp/provider.ts', (load) => watched(load, 'createGcpProvider', watchDriver));

afterEach(({ task }) => {
  task.meta.reasons = [...produced];
  produced.clear();
});
