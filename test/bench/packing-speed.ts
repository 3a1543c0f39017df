// The planner alone, parsing apart. Name a part to run only that, and after `shapes` words to run only some of those.
import { cpus } from 'node:os';
import { report } from './measure.ts';
import { choice } from './packing-choice.ts';
import { growth } from './packing-growth.ts';
import { timeShapes } from './packing-shapes.ts';

const [part, ...words] = process.argv.slice(2);
const PARTS = {
  growth: () => report('growth: CPU time of one plan', growth()),
  choice: () => report('choice: the most that more offerings add to the cost', choice()),
  shapes: () => timeShapes(part === 'shapes' ? words : process.argv.slice(2)),
};

console.log(`${cpus().length} cores, ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of part === undefined ? Object.keys(PARTS) : [Object.hasOwn(PARTS, part) ? part : 'shapes'])
  PARTS[name]();
