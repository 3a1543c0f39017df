import { expect, test } from 'vitest';
import { compileSelector } from '../../shared/scheduling/devices/cel/environment.ts';
import { celDevice } from '../../shared/scheduling/devices/cel/values.ts';

const device = celDevice({
  driver: 'd',
  attributes: { model: 'Big A100', index: 3, fast: true, firmware: { version: '1.10.0-rc.2' }, 'x.io/numa': 1 },
  capacity: { memory: '80Gi' },
});

/** `A` and `C` stand for the driver's own attributes and capacity. */
const spelt = (short) =>
  short.replaceAll(/\bA\b/g, 'device.attributes["d"]').replaceAll(/\bC\b/g, 'device.capacity["d"]');
const outcomeOf = (short) => compileSelector(spelt(short))(device).outcome;

const TRUE = [
  "device.driver == 'd'",
  'device.attributes.d.fast',
  "device.attributes['x.io'].numa == 1",
  'A.index > 2 && A.index < 3.5 && A.index == 3.0 && A.index <= 3u',
  '(A.index + 1) * 2 == 8 && -A.index == -3 && A.index % 2 == 1',
  'A.model != 3',
  'has(A.model) && !has(A.other) && !has(device.attributes["none"].model)',
  '"model" in A && !("none" in device.attributes) && "d" in device.attributes',
  'A.index in [1, 3] && "k" in {"k": 1} && {"k": 1}.k == 1',
  'size(device.attributes["none"]) == 0 && A.size() == 4',
  'A.?other.orValue("x") == "x" && A.?index.orValue(0) == 3 && A[?"fast"].hasValue()',
  'device.attributes[?"x.io"].numa.orValue(0) == 1 && optional.of(1).value() == 1',
  'cel.bind(own, A, own.fast && own.index == 3)',
  'A.other == 1 || true',
  'A.fast ? A.index == 3 : A.other',
  'A.model.matches("(?i)a100$") && matches(A.model, "^Big") && A.model.find(r"\\d+") == "100"',
  'A.model.findAll("[a-z]") == ["i", "g"] && A.model.findAll("[a-z]", 1).size() == 1',
  'A.model.lowerAscii().replace(" ", "-") == "big-a100" && A.model.charAt(1) == "i" && A.model.split(" ")[1] == "A100"',
  '"a\\"\\n" + \'\'\'b\'\'\' == "a\\"\\nb"',
  'C.memory.compareTo(quantity("80Gi")) == 0 && C.memory == quantity("81920Mi") && C.memory != quantity("80G")',
  'C.memory.isGreaterThan(quantity("80G")) && C.memory.sub(1).isLessThan(C.memory)',
  'C.memory.add(quantity("-79Gi")).asInteger() == 1073741824 && quantity("1.5").asApproximateFloat() == 1.5',
  'isQuantity("1k") && !isQuantity("1K") && !quantity("500m").isInteger() && sign(quantity("-1")) == -1',
  'A.firmware.isGreaterThan(semver("1.9.0")) && A.firmware.isLessThan(semver("1.10.0")) && A.firmware.minor() == 10',
  'A.firmware.isLessThan(semver("1.10.0-rc.10")) && A.firmware.isGreaterThan(semver("1.10.0-rc"))',
  'A.firmware == semver("1.10.0-rc.2+build") && semver("v01.2", true) == semver("1.2.0") && !isSemver("1.2")',
  '[1, 2, 3].all(n, n <= A.index) && A.exists(name, name == "fast") && [1, 3].exists_one(n, n == A.index)',
  '[1, 2, 3].filter(n, n > 1).map(n, n * 2) == [4, 6] && [1, 2].map(n, n > 1, n) == [2]',
  'A.exists(name, value, name == "index" && value == 3) && [5, 6].all(at, n, n == at + 5)',
  '[5, 6].transformList(at, n, at + n) == [5, 7] && [[1], [2]].all(i, l, l.all(j, n, n == i + 1))',
  '[1, 2].isSorted() && [2, 1].min() == 1 && [2, 1].max() == 2 && [2, 1].sum() == 3 && [2, 1].indexOf(1) == 1',
  'sets.contains([1, 3], [A.index]) && sets.intersects([1], [1, 2]) && !sets.equivalent([1], [1, 2])',
  Array(60).fill('A.fast').join(' && '),
];

test.each(TRUE)('%s', (short) => {
  expect([outcomeOf(short), outcomeOf(`!(${short})`)]).toEqual([true, false]);
});

test.each([
  ['A.other == 1', 'No such key: other'],
  ['A.constructor == 1', 'No such key: constructor'],
  ['A.index', 'neither true nor false'],
  ['A.model > 1', 'no such overload'],
  ['A.model.isGreaterThan(semver("1.0.0"))', 'no matching overload'],
  ['quantity("much").isInteger()', 'much is no quantity'],
  ['A.model.matches("(")', 'missing closing )'],
  ['A.index / 0 == 1', 'division by zero'],
])('%s is an error', (short, error) => {
  expect(outcomeOf(short)).toEqual({ error: expect.stringContaining(error) });
});

const nested = (depth, wrap, inner) => Array.from({ length: depth }).reduce((body) => wrap(body), inner);
const TEN = '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]';

test.each([
  ['loops', nested(12, (body) => `${TEN}.all(n, ${body})`, 'true')],
  ['loops whose errors are passed over', `${nested(12, (body) => `${TEN}.exists(n, ${body})`, 'A.other')} || true`],
  ['loops that ask for a refund', nested(12, (body) => `${TEN}.all(n, spend(-1000) && ${body})`, 'true')],
  ['text that doubles', `cel.bind(s, "ab", ${nested(40, (body) => `cel.bind(s, s + s, ${body})`, 's == ""')})`],
  ['lists that double', `cel.bind(s, [1], ${nested(40, (body) => `cel.bind(s, [s, s], ${body})`, 's == s')})`],
  [
    'optionals that double',
    `cel.bind(s, [1], ${nested(40, (body) => `cel.bind(s, optional.of([s, s]), ${body})`, 's == s')})`,
  ],
  ['a pattern with repeats', 'A.model.matches("((a{30}){30}){1}b{1000}")'],
])('the cost of %s is bounded', (_, short) => {
  expect(outcomeOf(short)).toBe('TooCostly');
});

test('a pattern that would make JavaScript backtrack is cheap', () => {
  expect(outcomeOf(`"${'a'.repeat(60)}!".matches("^(a+)+$")`)).toBe(false);
});

test.each(['url("https://example.com").getHost() == ""', 'A.model.later()', 'node.name == ""', 'A.model =='])(
  '%s is not compiled',
  (short) => {
    expect(() => compileSelector(spelt(short))).toThrow();
  },
);
