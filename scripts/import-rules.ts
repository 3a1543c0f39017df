// The rules of `npm run check-imports`, for dependency-cruiser. Type-only imports count too.
import type { IConfiguration, IForbiddenRuleType } from 'dependency-cruiser';

/** Each may import itself and those before it. The files directly in shared/planning come next, and `verify` last. */
const PLANNER_FOLDERS = ['state', 'simulation', 'demand', 'provision', 'disruption', 'reap', 'verdicts'];

const MODEL = 'shared/model/';
const PLANNING = 'shared/planning/';
const PLANNER = [MODEL, 'shared/scheduling/', PLANNING];
const WIRING = [...PLANNER, 'shared/run/', 'shared/explain/', 'shared/input/', 'shared/kubernetes/', 'functions/'];
const SDKS = { aws: '@(aws-sdk|smithy|middy)/', azure: '@azure(-rest)?/', gcp: '(@google|google-|gaxios)' };

/** What each part may import besides itself. A file belongs to the longest name that its path starts with. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  [MODEL]: [],
  'shared/scheduling/': [MODEL],
  [PLANNING]: PLANNER,
  'shared/explain/': PLANNER,
  'shared/run/': [...PLANNER, 'shared/history/'],
  'shared/simulation/': [MODEL, 'shared/scheduling/'],
  'shared/kubernetes/objects/': [MODEL],
  'shared/kubernetes/': [MODEL, 'shared/kubernetes/objects/'],
  'shared/input/': [MODEL, 'shared/kubernetes/objects/'],
  'shared/clouds/common/': [MODEL],
  'shared/notifications/': [MODEL],
  'shared/prometheus/': [MODEL],
  'shared/history/': [MODEL],
  'functions/': [
    ...WIRING,
    'shared/notifications/',
    'shared/prometheus/',
    'shared/history/',
    'shared/kubernetes/objects/',
  ],
};
for (const cloud of Object.keys(SDKS)) {
  MAY_IMPORT[`shared/clouds/${cloud}/`] = [MODEL, 'shared/clouds/common/'];
  MAY_IMPORT[`functions/${cloud}/`] = [...WIRING, 'shared/clouds/common/', `shared/clouds/${cloud}/`];
}
const PARTS = [...Object.keys(MAY_IMPORT), 'functions/cli/'];
MAY_IMPORT['functions/cli/'] = PARTS;

const PRODUCT = '^(shared|functions)/';
const PURE = [...PLANNER, 'shared/explain/'];
const INPUT_OUTPUT = '^(node:)?(fs|net|https?|http2|tls|dns|child_process|os|process|timers)(/|$)';

const under = (folder: string): string => `^${folder}`;
const inPlanner = (folder: string): string => under(`${PLANNING}${folder}/`);
/** A package is known by its file, or by its name alone if that is not found. */
const ofPackage = (name: string): string => `(^|node_modules/)${name}`;

/** Without the parts inside it: `shared/kubernetes/` leaves out `shared/kubernetes/objects/`. */
function filesOf(part: string): string {
  const inner = PARTS.filter((other) => other !== part && other.startsWith(part));
  return `^${inner.map((other) => `(?!${other})`).join('')}${part}`;
}

const forbidden: IForbiddenRuleType[] = [
  ...Object.entries(MAY_IMPORT).map(([part, allowed]) => ({
    name: 'one-way',
    from: { path: filesOf(part) },
    to: { dependencyTypes: ['local' as const], pathNot: [...[part, ...allowed].map(filesOf), '^package\\.json$'] },
  })),
  ...PLANNER_FOLDERS.map((folder, index) => ({
    name: 'planner-order',
    from: { path: inPlanner(folder) },
    to: { path: under(PLANNING), pathNot: PLANNER_FOLDERS.slice(0, index + 1).map(inPlanner) },
  })),
  ...Object.entries(SDKS).map(([cloud, sdk]) => ({
    name: 'sdk-outside-its-cloud',
    from: { path: PRODUCT, pathNot: [`shared/clouds/${cloud}/`, `functions/${cloud}/`].map(under) },
    to: { path: ofPackage(sdk) },
  })),
  {
    name: 'input-output-in-pure-code',
    from: { path: PURE.map(under) },
    to: { path: [INPUT_OUTPUT, ofPackage('@kubernetes/')] },
  },
  { name: 'circle', from: {}, to: { circular: true } },
];

/** No import can meet this rule, so it names every file in these places, even one that imports nothing. */
const unlisted = (path: string, pathNot: string[]) => ({
  name: 'folder-without-a-rule',
  severity: 'error' as const,
  comment: 'Give the folder a place in scripts/import-rules.ts.',
  module: { path, pathNot },
  to: { path: '^$' },
});

export default {
  forbidden: forbidden.map((rule) => ({ ...rule, severity: 'error' })),
  required: [
    unlisted(PRODUCT, PARTS.map(under)),
    unlisted(inPlanner('[^/]+'), [...PLANNER_FOLDERS, 'verify'].map(inPlanner)),
  ],
  options: { parser: 'tsc', tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
} satisfies IConfiguration;
