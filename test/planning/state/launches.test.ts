import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf, findingOf } from '../../support/actions.ts';
import { davit, filling, group, minutesAgo, NOW, pods, quota, vmId } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

const failed = (minutes, reason = 'Stockout') => [{ at: minutesAgo(minutes), reason, message: 'The cloud said no.' }];
const jobs = pods(3, 'job', { cpu: '3' });
const remembering = (groups) => ({ memory: { ...blankMemory(), groups } });

describe('a launch that failed', () => {
  it('is withdrawn, while its pods go to the next group', () => {
    const plan = planOf([group('spot', { target: 3, failures: failed(1) }), group('steady'), jobs]);
    expect(actionsOf(plan)).toEqual({ withdraw: { spot: -3 }, grow: { steady: 3 } });
    expect(findingOf(plan, 'GroupBackedOff')).toMatchObject({
      until: minutesAgo(-4),
      message: expect.stringMatching(/Stockout.*said no/),
    });
  });

  it('is withdrawn no further than the minimum, and not while a VM is starting', () => {
    expect(planOf([group('w', { min: 1, target: 3, failures: failed(1) })]).withdraw).toEqual([
      { group: 'w', from: 3, to: 1 },
    ]);
    expect(
      planOf([group('w', { target: 3, failures: failed(1), vms: [{ age: 0, state: 'Starting' }] })]).withdraw,
    ).toEqual([]);
  });

  it('says nothing about a later request', () => {
    const plan = planOf(
      [group('w', { target: 3, failures: failed(7) }), jobs],
      {},
      remembering({ w: { askedAt: NOW - MINUTE } }),
    );
    expect(actionsOf(plan)).toEqual({});
  });

  it('is assumed once a request has gone unanswered for the provision time', () => {
    const given = [group('slow', { target: 3 }), group('steady'), jobs];
    const { plan, memory } = decide(given);
    expect(actionsOf(plan)).toEqual({});
    expect(actionsOf(planOf(given, {}, { memory, now: NOW + 15 * MINUTE }))).toEqual({
      withdraw: { slow: -3 },
      grow: { steady: 3 },
    });
  });

  it('doubles the rest up to its limit, but not for the cloud’s own retries', () => {
    let memory = blankMemory();
    const rests = [0, 1, 6, 17, 38, 69, 400].map((minute) => {
      ({ memory } = decide([group('w', { failures: failed(-minute) })], {}, { memory, now: NOW + minute * MINUTE }));
      return (memory.groups.w.backoff.until - NOW) / MINUTE - minute;
    });
    expect(rests).toEqual([5, 4, 10, 20, 30, 30, 5]);
  });

  it('rests the group afresh when another VM turns out never to join', () => {
    const given = [group('w', { nodes: 1, vms: [{ age: 15 }, { age: 12 }] }), filling('w', 1)];
    const { memory } = decide(given);
    expect(decide(given, {}, { memory, now: NOW + 3 * MINUTE }).memory.groups.w.backoff).toMatchObject({
      level: 1,
      until: NOW + 8 * MINUTE,
    });
  });

  it('stops barring the group as soon as its quota is raised', () => {
    const given = (limit) => [
      group('w', { quotaUse: { CPUS: 4 }, failures: failed(1, 'Quota') }),
      quota('CPUS', 8, limit),
      jobs,
    ];
    const { memory } = decide(given(8));
    expect(actionsOf(planOf(given(8), {}, { memory }))).toEqual({});
    expect(actionsOf(planOf(given(64), {}, { memory }))).toEqual({ grow: { w: 3 } });
  });
});

describe('an open write', () => {
  const growth = (minutes) =>
    remembering({ w: { write: { kind: 'grow', at: NOW - minutes * MINUTE, from: 0, to: 3 } } });

  it('counts as done for two minutes', () => {
    expect(actionsOf(planOf([group('w'), group('other'), jobs], {}, growth(1)))).toEqual({});
    expect(actionsOf(planOf([group('w'), jobs], {}, growth(2)))).toEqual({ grow: { w: 3 } });
  });

  it('is closed when the cloud shows it', () => {
    expect(decide([group('w', { target: 3 })], {}, growth(1)).memory.groups.w.write).toBeUndefined();
  });

  it('keeps a deleted VM from being reaped again', () => {
    const write = { kind: 'remove', at: NOW - MINUTE, from: 2, to: 1, instances: ['i-w-1'] };
    const plan = planOf([group('w', { nodes: 1, vms: [{}] }), filling('w', 1)], {}, remembering({ w: { write } }));
    expect([actionsOf(plan), plan.instances[0].reason]).toEqual([{}, 'Stopping']);
  });
});

describe('what Davit still has to finish', () => {
  it('lifts only the protection that it set', () => {
    const nodes = [{ vm: { protected: true } }, { vm: { protected: true } }];
    const plan = planOf([group('w', { min: 2, nodes })], {}, remembering({ w: { protected: ['i-w-1'] } }));
    expect(plan.unprotect).toEqual([{ group: 'w', instances: [vmId('w', 1)] }]);
  });

  it('buys back a VM that was deleted in order to be replaced', () => {
    const backoff = { until: NOW + MINUTE, level: 1, failedAt: NOW - MINUTE, reason: 'NeverJoined', message: 'Late.' };
    expect(actionsOf(planOf([group('w')], {}, remembering({ w: { backoff, owed: { size: 1, at: NOW } } })))).toEqual({
      grow: { w: 1 },
    });
  });

  it('keeps the memory of a group that cannot be read, and buys nothing for what is on its way there', () => {
    const earlier = decide(
      [group('w', { nodes: 1, target: 4 }), filling('w', 1)],
      {},
      remembering({ w: { askedAt: NOW } }),
    ).memory;
    const { plan, memory } = decide(
      [davit('UnreadableGroup', { message: 'Throttled.' }, 'w'), group('other'), jobs],
      {},
      { memory: earlier },
    );
    expect(actionsOf(plan)).toEqual({});
    expect(findingOf(plan, 'GroupUnreadable').message).toMatch(/counts at 4.*Throttled/);
    expect(memory.groups.w).toEqual(earlier.groups.w);
  });
});
