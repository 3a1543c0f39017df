import { globSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { ensureToolset, howToGet, type Toolset } from './scripts/tools.ts';
import { FaultTestsFirst } from './test/support/sequencer.ts';

const LIVE = 'test/**/*.live.test.ts';
const DEPLOY = 'test/**/*.deploy.test.ts';
const setupFiles = ['test/support/setup.ts', 'test/support/reasons/record.ts'];

/** A project whose tests need programs. They are installed first; where that cannot be done, it is skipped aloud. */
function needing(name: string, pattern: string, toolsets: Toolset[]) {
  const files = globSync(pattern, { cwd: import.meta.dirname });
  const missing = files.length === 0 ? undefined : toolsets.find((toolset) => !ensureToolset(toolset));
  if (!missing) return [{ test: { name, include: [pattern], setupFiles, testTimeout: 180_000, hookTimeout: 180_000 } }];

  const notice = `These suites cannot run:\n${files.map((file) => `  ${file}\n`).join('')}${howToGet(missing)}`;
  if (process.env.CI) throw new Error(notice);
  process.once('exit', () => console.error(`\nSKIPPED. ${notice}`));
  return [];
}

/** These mock nothing and leave the process as it was, so they share their modules. Loading those takes longer than most of the tests. */
const PURE = [
  'test/{planning,scheduling,model,input,run,simulation,explain/{advice,doctor,why,what-if}}/**/*.test.ts',
  'test/{clouds,formats,notifications,kubernetes/objects}/**/*.test.ts',
  'test/infra/{aws,azure,gcp,params}*.test.ts',
];
const pure = { name: 'pure', include: PURE, exclude: [LIVE, DEPLOY], setupFiles, isolate: false };
const unit = { name: 'unit', include: ['test/**/*.test.ts'], exclude: [LIVE, DEPLOY, ...PURE], setupFiles };

export default defineConfig({
  test: {
    // Live suites mostly wait, so even a small machine has room for two files at a time.
    maxWorkers: '100%',
    sequence: { sequencer: FaultTestsFirst },
    reporters: ['default', './test/support/reasons/reporter.ts'],
    projects: [
      ...[pure, unit].map((project) => ({ test: { ...project, testTimeout: 120_000, hookTimeout: 120_000 } })),
      ...needing('servers', LIVE, ['servers', 'prometheus']),
      ...needing('deploy', DEPLOY, ['servers', 'deploy']),
    ],
  },
});
