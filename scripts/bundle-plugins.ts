// Each of these shortens a cold start, by keeping code that never runs from being loaded.
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';

/**
 * esbuild takes a computed key for a side effect, and so keeps the schema of every call in an AWS service. Its options
 * cannot say otherwise. Spelling the keys out saves 800 KB of code. On a cluster of one node, a cold run then takes
 * 99 MiB in place of 119, and 1.13 s of CPU in place of 1.28 (medians of nine).
 */
const shakeAwsSchemas: Plugin = {
  name: 'shake-aws-schemas',
  setup(bundler) {
    bundler.onLoad({ filter: /@aws-sdk[\\/].*[\\/]schemas_\d+\.js$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const constants = new Map(source.matchAll(/^const (_\w+) = (".*");$/gm).map(([, name, text]) => [name, text]));
      const spelt = (key: string, name: string): string => (constants.has(name) ? `${constants.get(name)}:` : key);
      return { contents: source.replace(/\[(_\w+)\]:/g, spelt) };
    });
  },
};

/**
 * `import` evaluates every export of one of Node's modules, and for `http` that loads a whole other HTTP client.
 * With `require`, importing the AWS scaler takes 3 MiB and 17 ms of CPU less.
 */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      kind !== 'require-call' && isBuiltin(path) ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** esbuild follows only the global `require`. It then bundles the CEL library, and runs it when it is first asked for. */
const loadCelLate: Plugin = {
  name: 'load-cel-late',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]cel[\\/]library\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(/^const require = .*$/m, ''),
      loader: 'ts',
    }));
  },
};

export const PLUGINS = [shakeAwsSchemas, requireBuiltins, loadCelLate];
