// npm run differential [-- --first-seed N --scenarios N --device-scenarios N]
import '../support/setup.ts';
import { parseArgs } from 'node:util';
import { repeat } from '../support/documents.ts';
import { compare, shortfallsOf } from './compare.ts';

const number = (preset) => ({ type: 'string', default: String(preset) }) as const;
const options = { 'first-seed': number(0), scenarios: number(98), 'device-scenarios': number(40) };
const { values } = parseArgs({ options });
const seeds = (count) => repeat(Number(count), (index) => Number(values['first-seed']) + index);

const reports = await compare(seeds(values.scenarios), seeds(values['device-scenarios']), {
  withFeatures: true,
  onProgress: (seed, { disagreements }) =>
    console.error(`seed ${seed}: ${disagreements.at(-1) ?? 'no disagreement so far'}`),
});

const ran = Object.entries(reports).filter(([, report]) => report && report.fits + report.refusals > 0);
for (const [name, { fits, refusals, disagreements, decided }] of ran) {
  console.table(decided);
  console.log(
    `${name}: ${fits + refusals} verdicts: ${fits} fits, ${refusals} refusals, ${disagreements.length} disagreements.`,
  );
}
console.log(`Took ${Math.round(process.uptime())} s.`);
const shortfalls = ran.flatMap(([, report]) => shortfallsOf(report, { leastVerdicts: 10_000, leastDecided: 50 }));
for (const shortfall of shortfalls) console.log(`FAILED: ${shortfall}`);
process.exitCode = ran.length > 0 && shortfalls.length === 0 ? 0 : 1;
