import { expect, test } from 'vitest';
import { explain } from '../../../shared/explain/why/explain.ts';
import { parseSubject } from '../../../shared/explain/why/subject.ts';
import { pod } from '../../support/documents.ts';
import { inputOf } from '../../support/planning.ts';
import { offering, pool } from '../../support/pools.ts';

test.each(['group/p', 'pool/p', 'nodepool/p'])('why %s tells what the pool launches', (subject) => {
  const offerings = [offering('medium', 4, 16, 0.2), offering('roomy', 4, 32, 0.25)];
  const input = inputOf([pool('p', offerings), pod('web', { cpu: '3' })]);
  expect(explain(parseSubject(subject), input, { source: 'Snapshot', message: '' }).conclusion).toBe(
    'Pool p launches 1 VM (medium on-demand in zone-a, or roomy on-demand in zone-a).',
  );
});
