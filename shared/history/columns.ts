/**
 * One field of many objects. `values` holds each value once, in the order of first use. A cell is 0 for an object that
 * lacks the field, 1 for the next value that has not been used yet, and else the value's index plus 2.
 */
interface Column {
  readonly values: unknown[];
  readonly cells: number[];
}

/** Like values stand together, which compresses several times better than the objects would. */
export interface Columns {
  readonly length: number;
  readonly fields: Readonly<Record<string, Column>>;
}

const [ABSENT, NEXT, FIRST_INDEX] = [0, 1, 2];

function columnOf<Row>(rows: readonly Row[], read: (row: Row) => unknown): Column {
  const cellOf = new Map<unknown, number>([[undefined, ABSENT]]);
  const values: unknown[] = [];
  const cells = rows.map((row) => {
    const value = read(row);
    const known = cellOf.get(value);
    if (known !== undefined) return known;
    cellOf.set(value, values.push(value) - 1 + FIRST_INDEX);
    return NEXT;
  });
  return { values, cells };
}

/** Objects that share a value share it again when they are read back. `keeps` can leave a field of an object out. */
export function toColumns<Row extends object>(
  rows: readonly Row[],
  keeps: (field: keyof Row, row: Row) => boolean = () => true,
): Columns {
  const names = new Set<keyof Row>();
  for (const row of rows) for (const name in row) if (row[name] !== undefined && keeps(name, row)) names.add(name);
  const fields = [...names].map((name) => [name, columnOf(rows, (row) => (keeps(name, row) ? row[name] : undefined))]);
  return { length: rows.length, fields: Object.fromEntries(fields) };
}

export function fromColumns<Row>({ length, fields }: Columns): Row[] {
  const rows = Array.from({ length }, (): Record<string, unknown> => ({}));
  for (const [name, { values, cells }] of Object.entries(fields)) {
    let used = 0;
    for (const [index, row] of rows.entries()) {
      const cell = cells[index] ?? ABSENT;
      if (cell !== ABSENT) row[name] = values[cell === NEXT ? used++ : cell - FIRST_INDEX];
    }
  }
  return rows as Row[];
}
