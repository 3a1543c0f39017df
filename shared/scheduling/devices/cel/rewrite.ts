// The library counts no cost, and reads a few forms otherwise than Kubernetes does. So a selector is parsed,
// and written out again in terms of the functions in `environment.ts`.
import type { ASTNode } from '@marcbachmann/cel-js';

const LOOPS = ['all', 'exists', 'exists_one', 'existsOne', 'map', 'filter', 'transformList'];
const LIBRARY_NAMES: Readonly<Record<string, string>> = { existsOne: 'exists_one', transformList: 'map' };

/** Functions that are called on a name, which is no value. */
const NAMESPACES = ['cel', 'optional'];

/** The library's own would use JavaScript's regular expressions, whose time has no bound. */
const RENAMED: Readonly<Record<string, string>> = { matches: 'matchesRe2' };

const renamed = (names: Readonly<Record<string, string>>, name: string): string =>
  (Object.hasOwn(names, name) && names[name]) || name;

/** Every operand is paid for by its size, so neither time nor memory can grow unseen. */
const paid = (node: ASTNode): string => `paid(${rewrite(node)})`;

const allPaid = (nodes: readonly ASTNode[]): string => nodes.map(paid).join(', ');

/** A turn costs as much as its text is long, whatever that text does. */
const turn = (body: ASTNode): string => `(spend(${1 + ((body.end - body.start) >> 3)}) ? ${paid(body)} : dyn(false))`;

function loop(name: string, range: ASTNode, args: readonly ASTNode[]): string {
  const method = renamed(LIBRARY_NAMES, name);
  const [first = '', second = ''] = args.slice(0, 2).map((node) => (node.op === 'id' ? node.args : ''));
  const hasTwoVariables = name === 'transformList' || (name !== 'map' && args.length === 3);
  if (!hasTwoVariables) return `${paid(range)}.${method}(${[first, ...args.slice(1).map(turn)].join(', ')})`;
  const steps = args
    .slice(2)
    .map((step) => `cel.bind(${first}, _pair[0], cel.bind(${second}, _pair[1], ${turn(step)}))`);
  return `pairsOf(${paid(range)}).${method}(_pair, ${steps.join(', ')})`;
}

function method(name: string, receiver: ASTNode, args: readonly ASTNode[]): string {
  const space = receiver.op === 'id' ? receiver.args : '';
  if (space === 'cel' && name === 'bind') return `cel.bind(${args.map(rewrite).join(', ')})`;
  if (space === 'sets') return `sets_${name}(${allPaid(args)})`;
  if (NAMESPACES.includes(space)) return `${space}.${name}(${allPaid(args)})`;
  if (LOOPS.includes(name)) return loop(name, receiver, args);
  return `${paid(receiver)}.${renamed(RENAMED, name)}(${allPaid(args)})`;
}

function call(name: string, args: readonly ASTNode[]): string {
  const [first, ...rest] = args;
  // The library's `has` takes no index, as in `has(device.attributes["d"].x)`.
  if (name === 'has' && first?.op === '.') return `dyn(${rewrite(first.args[0])}).?${first.args[1]}.hasValue()`;
  return name === 'matches' && first ? method(name, first, rest) : `${name}(${allPaid(args)})`;
}

export function rewrite(node: ASTNode): string {
  switch (node.op) {
    case 'id':
      return node.args;
    case 'value':
      return literal(node);
    case '.':
    case '.?':
      return `${rewrite(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${rewrite(node.args[0])}${node.op.slice(0, -1)}${rewrite(node.args[1])}]`;
    case 'call':
      return call(...node.args);
    case 'rcall':
      return method(...node.args);
    case 'list':
      return `[${allPaid(node.args)}]`;
    case 'map':
      return `{${node.args.map(([key, value]) => `${paid(key)}: ${paid(value)}`).join(', ')}}`;
    case '?:':
      return `(${rewrite(node.args[0])} ? dyn(${rewrite(node.args[1])}) : dyn(${rewrite(node.args[2])}))`;
    case '!_':
    case '-_':
      return `(${node.op[0]}${rewrite(node.args)})`;
    case '&&':
    case '||':
      return `(${rewrite(node.args[0])} ${node.op} ${rewrite(node.args[1])})`;
    case 'in':
      return `(${paid(node.args[0])} in membersOf(${paid(node.args[1])}))`;
    default:
      return `(${paid(node.args[0])} ${node.op} ${paid(node.args[1])})`;
  }
}

const literal = ({ input, start, end }: ASTNode): string => `(${input.slice(start, end)})`;
