import { describe, expect, it } from 'vitest';
import { blankMemory } from '../../../shared/model/memory.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { actionsOf } from '../../support/actions.ts';
import { filling, group, NOW, pod, pods, vmId } from '../../support/documents.ts';
import { decide, planOf } from '../../support/planning.ts';

describe('a long-unregistered VM that the minimum needs', () => {
  const given = (jobs) => [
    group('w', { min: 3, nodes: 2, vms: [{ age: 20 }] }),
    filling('w', 2),
    group('other'),
    pods(jobs, 'job', { cpu: '3' }),
  ];
  const reap = { [vmId('w', 2)]: 'replace' };

  it('is replaced, and nothing more is bought for the pods that it will take', () => {
    expect(actionsOf(planOf(given(1)))).toEqual({ reap });
    expect(actionsOf(planOf(given(3)))).toEqual({ reap, grow: { other: 2 } });
  });

  it('keeps no pod waiting once a replacement has failed too', () => {
    const memory = { ...blankMemory(), groups: { w: { reaped: { rounds: 1, at: NOW - 20 * MINUTE } } } };
    expect(actionsOf(planOf(given(1), {}, { memory }))).toEqual({ reap, grow: { other: 1 } });
  });

  it('is not replaced again before the scaler has had time to send its pods elsewhere', () => {
    const memory = { ...blankMemory(), groups: { w: { reaped: { rounds: 1, at: NOW - 20 * MINUTE } } } };
    const seen = decide(given(1), {}, { memory, now: NOW - 10 * MINUTE }).memory;
    const actionsAt = (minutes) =>
      actionsOf(planOf(given(1), { 'reap-confirm-time': '2m' }, { memory: seen, now: NOW + minutes * MINUTE }));
    expect([actionsAt(-4), actionsAt(-3)]).toEqual([{ grow: { other: 1 } }, { reap, grow: { other: 1 } }]);
  });
});

describe('a long-unregistered VM that holds the last of a cluster limit', () => {
  const actionsBeside = (other) =>
    actionsOf(
      planOf([group('w', { nodes: 2, vms: [{ age: 20 }] }), filling('w', 2), other, pod('job', { cpu: '3' })], {
        'max-nodes-total': 3,
      }),
    );

  it('is deleted if another group fits its pods, and otherwise replaced', () => {
    expect(actionsBeside(group('other'))).toEqual({ reap: { [vmId('w', 2)]: 'delete' } });
    expect(actionsBeside(group('other', { cpu: '2' }))).toEqual({ reap: { [vmId('w', 2)]: 'replace' } });
  });
});

describe('a long-unregistered VM that is tagged to be kept', () => {
  it('is not promised to a pod as a replacement', () => {
    const given = [group('w', { nodes: 2, vms: [{ age: 20, kept: true }, { age: 20 }] }), filling('w', 2)];
    const verdicts = planOf([given, pods(2, 'job', { cpu: '3' })]).pods;
    expect(verdicts.map(({ reason }) => reason)).toEqual(['WaitingForReplacement', 'NoGroupCanHelp']);
  });
});

it('a scale set returns to its minimum although one list of groups left it out', () => {
  const owing = { ...blankMemory(), groups: { w: { owed: { size: 1, at: NOW - 90 * MINUTE } } } };
  const { memory } = decide([], {}, { memory: owing, now: NOW - MINUTE });
  expect(planOf([group('w', { min: 1, target: 0 })], {}, { memory }).grow).toMatchObject([{ group: 'w', to: 1 }]);
});

it('a size that is owed to a deleted group is forgotten after a week', () => {
  const owing = (days) => ({
    ...blankMemory(),
    groups: { w: { owed: { size: 1, at: NOW - days * 24 * 60 * MINUTE } } },
  });
  expect([6, 8].map((days) => 'w' in decide([], {}, { memory: owing(days) }).memory.groups)).toEqual([true, false]);
});
