import { describeError } from '../../../shared/model/errors.ts';
import { isReleased } from '../../../shared/model/surge.ts';
import { lastRead } from '../records.ts';

const COSTS_TIME = ['timeOut', 'landLate', 'slow', 'freeze', 'freezeBeforeSend'];

/**
 * Trouble with one group or object neither ends a run nor fails its steps elsewhere. That the other groups also come
 * to rest beside a lasting trouble is checked at the end of a trial.
 */
export function troubleStaysLocal(_trial, breach) {
  /** The group, node or pod that a call is about. Undefined for one that the whole run depends on. */
  const subjectOf = (call) =>
    call.method === 'returnPod'
      ? call.pod.id
      : (call.group?.name ?? call.name ?? call.request?.id ?? call.node?.name ?? call.pod?.nodeName);

  return {
    ended(run, { how, result, error }) {
      if (how === 'Killed' || run.exchanges.some(({ fault }) => COSTS_TIME.includes(fault))) return;
      const subjects = run.exchanges.filter(({ told }) => told instanceof Error).map(({ call }) => subjectOf(call));
      if (subjects.includes(undefined)) return;
      if (how === 'Threw') return breach(`${run.id} ended with: ${describeError(error)}`);

      const troubled = new Set(subjects.flatMap((name) => [name, name.replace(/-\d+$/, '')]));
      // A drain looks at the node of a released pod's successor, so trouble there is its own.
      const { boundPods = [] } = lastRead(run, 'readWorkloads')?.answer ?? {};
      const appsInTrouble = boundPods.flatMap((pod) => (subjects.includes(pod.nodeName) ? pod.labels.app : []));
      for (const pod of boundPods)
        if (isReleased(pod) && appsInTrouble.includes(pod.labels.app)) troubled.add(pod.nodeName);
      for (const { status, action, subject, group, message } of result.outcomes) {
        if (status !== 'Failed' || troubled.has(group) || troubled.has(subject)) continue;
        breach(`${run.id} failed to ${action} ${subject}, which had no trouble: ${message}`);
      }
    },
  };
}
