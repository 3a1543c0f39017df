// Evaluates a policy of Allow statements as IAM's guide describes. It throws on whatever it does not know.

const isLike = (pattern, value) =>
  new RegExp(
    `^${pattern
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.')}$`,
  ).test(value);

/** A key that the request lacks meets no condition but Null. */
const OPERATORS = {
  StringEquals: (wanted, value) => value === wanted,
  StringLike: (wanted, value) => value !== undefined && isLike(wanted, value),
  Bool: (wanted, value) => value === wanted,
  Null: (wanted, value) => String(value === undefined) === wanted,
};

const some = (listed, test) => [listed].flat().some(test);

function applies({ Effect, Action, Resource, Condition = {}, ...rest }, { action, resource, context = {} }) {
  if (Effect !== 'Allow' || Object.keys(rest).length > 0) throw new Error('Only plain Allow statements are evaluated.');
  return (
    some(Action, (each) => isLike(each, action)) &&
    some(Resource, (each) => isLike(each, resource)) &&
    Object.entries(Condition).every(([operator, keys]) =>
      Object.entries(keys).every(([key, values]) => some(values, (each) => OPERATORS[operator](each, context[key]))),
    )
  );
}

/** One call is checked on each resource that it touches. These are the checks that it fails. */
export const denied = ({ Statement }, checks) =>
  checks
    .filter((check) => !Statement.some((statement) => applies(statement, check)))
    .map(({ action, resource }) => `${action} ${resource.split(':').at(-1)}`);
