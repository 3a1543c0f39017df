import { gpusOf, type NodeShape } from '../../../model/node.ts';
import { gpuCount, type Resources } from '../../../model/quantity.ts';

/** The figures by which waste is judged. */
export interface Bulk {
  readonly cpu: number;
  readonly memory: number;
  readonly gpus: number;
}

export const bulkOf = (amounts: Resources): Bulk => ({
  cpu: amounts.cpu ?? 0,
  memory: amounts.memory ?? 0,
  gpus: gpuCount(amounts),
});

export const bulkOfNode = (shape: NodeShape): Bulk => ({ ...bulkOf(shape.allocatable), gpus: gpusOf(shape) });

/** In cores, with 4 GiB counted as one and a GPU as 16. */
export const sizeOf = ({ cpu, memory, gpus }: Bulk, overhead = 0): number =>
  overhead + cpu / 1000 + memory / 2 ** 32 + gpus * 16;
