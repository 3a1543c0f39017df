import { BaseSequencer } from 'vitest/node';

const isFaultTest = ({ moduleId }) => moduleId.includes('/test/faults/');

/**
 * A fresh checkout has no timings, so Vitest takes small files for quick ones. The fault tests are small and take
 * minutes. Started last, they would keep one core busy long after the others have nothing left to do.
 */
export class FaultTestsFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => isFaultTest(b) - isFaultTest(a));
  }
}
