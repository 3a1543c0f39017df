import { createRequire } from 'node:module';

// The bundler drops this line; see `loadCelLate` in scripts/bundle-plugins.ts.
const require = createRequire(import.meta.url);

/** Setting the library up takes 15 ms of CPU, which a cluster without selectors is spared. A plan cannot await an import. */
export const loadCel = (): typeof import('@marcbachmann/cel-js') => require('@marcbachmann/cel-js');
