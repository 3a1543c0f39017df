import type { Member } from '../../state/fleet.ts';

export const MOST_NODES = 8;
const MOST_GROUPS = 8;
/** The most wasteful few are tried in every combination, as nodes with opposite leftovers gain only together. */
const COMBINATIONS = [
  { size: 1, among: 8 },
  { size: 2, among: 8 },
  { size: 3, among: 6 },
  { size: 4, among: 6 },
];
const LEADING_SIZES = [1, 2, 3, 4, 6, MOST_NODES];

const combinations = (members: readonly Member[], size: number): Member[][] =>
  size === 0
    ? [[]]
    : members.flatMap((first, at) => combinations(members.slice(at + 1), size - 1).map((rest) => [first, ...rest]));

const leading = (members: readonly Member[]): Member[][] =>
  LEADING_SIZES.filter((size) => size <= members.length).map((size) => members.slice(0, size));

/** The nodes worth consolidating together, from `members` with the most wasteful first. Their number does not grow with the cluster. */
export function setsToTry(members: readonly Member[]): Member[][] {
  const byGroup = [...Map.groupBy(members, ({ group }) => group).values()].slice(0, MOST_GROUPS);
  const sets = [
    // Even a well-filled node may be on the wrong group altogether.
    ...byGroup.map((list) => list.slice(0, 1)),
    ...leading(members),
    ...byGroup.slice(0, 2).flatMap(leading),
    ...COMBINATIONS.flatMap(({ size, among }) => combinations(members.slice(0, among), size)),
  ];
  return [...new Map(sets.map((set) => [set.map(({ node }) => node.name).join(), set])).values()];
}
