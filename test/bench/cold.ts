// From the start of a process until the group has been asked for all that it needs.
import assert from 'node:assert/strict';
import { PROTOBUF } from '../../shared/kubernetes/protobuf/envelope.ts';
import { EVENTS } from '../clouds/aws/events.ts';
import { freezeGroup } from './cloud.ts';
import { downloadPods, figure, forgetRuns, medianOfThree, startFunction } from './measure.ts';

export const startScaler = ({ folder, account }, plane, memory, env) =>
  startFunction(folder, 'aws/scaler.js', { ...account.env, ...env, KUBECONFIG: plane.kubeconfig('scaler') }, memory);

/** Returns a function that measures one cold run, and checks that it grew the group from `from` to `to`. */
export async function coldRuns(bench, plane, { from, to, memory }) {
  const resizes = freezeGroup(bench.account, from);
  async function measure(env) {
    await forgetRuns(plane);
    bench.account.proxy.calls.length = 0;
    const startedAt = performance.now();
    const scaler = await startScaler(bench, plane, memory, env);
    const { peak, cpu } = await scaler.invoke(EVENTS.wake);
    const whole = performance.now() - startedAt;
    await scaler.stop();
    const [resize, ...more] = resizes.splice(0);
    assert.deepEqual([resize?.to, more], [to, []]);
    return {
      askedAt: resize.at,
      asked: resize.at - startedAt,
      whole,
      peak,
      cpu,
      calls: bench.account.proxy.calls.length,
    };
  }
  // This one fills the cache of the cloud's replies.
  await measure();
  return measure;
}

/** `query` asks for the pods as the run must, to show the API server's own share of the time. */
export async function cold(bench, plane, { times, query = '', ...sizes }) {
  const measure = await coldRuns(bench, plane, sizes);
  const { baseline, bytes, asked, whole, peak, cpu } = await medianOfThree(async () => {
    const download = await downloadPods(plane);
    return { baseline: download.elapsed, bytes: download.bytes, ...(await measure()) };
  });
  const asDavitAsks = { accept: PROTOBUF, 'accept-encoding': 'gzip' };
  const sending = await medianOfThree(() => downloadPods(plane, query, asDavitAsks));
  return [
    figure(`baseline, ${Math.round(bytes / 1e6)} MB of JSON`, baseline, 'ms'),
    figure('process start to cloud call', asked, 'ms'),
    figure('the same, in baselines', asked / baseline, 'x', times),
    figure('the server alone, sending those pods', sending.elapsed / baseline, 'x'),
    figure('whole run', whole, 'ms'),
    figure('CPU', cpu, 'ms'),
    figure('peak memory', peak, 'MiB', sizes.memory),
  ];
}
