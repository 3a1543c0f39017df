import { globSync, readFileSync } from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parseAst } from 'vitest/node';
import { once } from '../../shared/model/once.ts';
import { GANG_SABOTAGE } from './gang-sabotage.ts';
import { POOL_SABOTAGE } from './pool-sabotage.ts';
import { SABOTAGE } from './sabotage.ts';
import { groupScenarioOf } from './scenario.ts';
import { STAGED_SABOTAGE } from './staged-sabotage.ts';
import { Trial } from './trial.ts';

vi.mock('js-yaml', async (real) => ({ ...(await real()), ...(await import('./quick-yaml.ts')) }));

/** Each search ends at its first catch. The real run loop breaks no rule in these worlds. */
const SCENARIOS = Array.from({ length: 500 }, (_, index) => groupScenarioOf(index + 1));

async function search([rule, _deed, saying, run, where = () => true]) {
  for (const scenario of typeof where === 'function' ? SCENARIOS.filter(where) : [where]) {
    const breaches = await new Trial(scenario, { run }).play();
    const caught = breaches.find((breach) => breach.rule === rule && !breach.risk && saying.test(breach.message));
    if (caught) return caught.message;
  }
  return undefined;
}

const searches = [...SABOTAGE, ...STAGED_SABOTAGE, ...POOL_SABOTAGE, ...GANG_SABOTAGE].map((entry) => [
  entry[0],
  entry[1],
  once(() => search(entry)),
]);

test.each(searches)('rule %s catches a run loop that %s', async (_rule, _deed, caught) => {
  expect(await caught()).toBeDefined();
});

/** The fixed parts of each text in a file that has two words in a row. In a file of checks, those are its messages. */
function messagesIn(path) {
  const messages = [];
  JSON.stringify(parseAst(stripTypeScriptTypes(readFileSync(path, 'utf8'))), (_key, node) => {
    const parts = node?.type === 'Literal' ? [node.value] : node?.quasis?.map(({ value }) => value.cooked);
    if (parts && /[a-z] [a-z]/i.test(parts.join('x'))) messages.push(parts);
    return node;
  });
  return messages;
}

test('every failure message has a sabotage that draws it', async () => {
  const said = [];
  for (const [, , caught] of searches) said.push(await caught());
  const messages = globSync(join(import.meta.dirname, '{rules/*,features,orders,surges,leftovers}.ts')).flatMap(
    messagesIn,
  );
  const isSaid = (parts) => said.some((text) => new RegExp(parts.map(RegExp.escape).join('.+')).test(text));
  expect(messages).toContainEqual(['A dry run sent ', '.']);
  expect(messages.filter((parts) => !isSaid(parts)).map((parts) => parts.join('…'))).toEqual([]);
});
