import { expect, test } from 'vitest';
import { diagnose } from '../../../shared/explain/doctor/diagnose.ts';
import { renderExplanation } from '../../../shared/explain/terminal/explanation.ts';
import { renderPlan } from '../../../shared/explain/terminal/plan.ts';
import { explain } from '../../../shared/explain/why/explain.ts';
import { parseSubject } from '../../../shared/explain/why/subject.ts';
import { group } from '../../support/documents.ts';
import { podGroup, request, SERVING } from '../../support/gangs.ts';
import { inputOf, planOf } from '../../support/planning.ts';

const GIVEN = [
  group('w', { max: 12 }),
  request('train', 16),
  podGroup('mpi', 13),
  request('queued', 1, { className: 'example.test', age: 9 }),
];
const why = (subject, settings = SERVING) =>
  explain(parseSubject(subject), inputOf(GIVEN, settings), { source: 'Snapshot', message: '' });

test.each([
  ['provreq/train', 'ProvisioningRequest default/train lacks room for 4 of 16 pods'],
  ['provisioningrequest.autoscaling.x-k8s.io/default/train', 'lacks room for 4 of 16 pods'],
  ['podgroup/default/mpi', 'PodGroup default/mpi lacks room for 1 of 13 pods'],
  ['pod/mpi-0', 'PodGroup default/mpi needs room for 13 pods together. 1 of them'],
])('why %s tells how many are missing, and what stops them', (subject, words) => {
  const text = renderExplanation(why(subject)).replace(/\s+/g, ' ');
  expect(text).toContain(words);
  expect(text).toContain('maximum size of 12; it has 0, and with the pods that fit this run would add 12');
});

test('why tells that Davit does not serve a request', () => {
  expect(why('provreq/train', {}).conclusion).toMatch(/enable-provisioning-requests is off/);
  expect(why('provreq/queued').conclusion).toMatch(/whatever serves its class/);
});

test('a plan shows the gangs and its answers', () => {
  const text = renderPlan(planOf(GIVEN, SERVING)).replace(/\s+/g, ' ');
  expect(text).toMatch(
    /2 gangs left without room.*Provisioned=False on ProvisioningRequest default\/train.*PodGroup default\/mpi, GangDoesNotFit/,
  );
});

test('doctor notices the requests that nobody serves', () => {
  const unserved = (settings) => {
    const { snapshot, ...input } = inputOf(GIVEN, settings);
    const { findings } = diagnose({ ...input, cluster: snapshot, cloud: snapshot });
    return findings
      .filter(({ reason }) => reason === 'RequestNotServed')
      .map(({ message }) => /default\/\w+/.exec(message)[0]);
  };
  expect([unserved({}), unserved(SERVING)]).toEqual([['default/train', 'default/queued'], ['default/queued']]);
});
