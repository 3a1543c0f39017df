export interface Resource {
  readonly Type: string;
  readonly Properties: object;
}

/** `scaler-failing` is `ScalerFailing`. */
export const logicalId = (name: string): string =>
  name.replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());

export const joined = (separator: string, parts: readonly unknown[]): object => ({ 'Fn::Join': [separator, parts] });

type Place = Readonly<Record<'partition' | 'region' | 'account', string>>;

/** A part of a template as JSON, with its joins and pseudo parameters worked out as CloudFormation would in `place`. */
export function resolvedJson(part: object, { partition, region, account }: Place): string {
  const known: Record<string, string> = {
    'AWS::Partition': partition,
    'AWS::Region': region,
    'AWS::AccountId': account,
  };
  const resolved = JSON.parse(JSON.stringify(part), (_key, value) => {
    const [separator, parts] = value?.['Fn::Join'] ?? [];
    return parts?.join(separator) ?? known[value?.Ref] ?? value;
  });
  return `${JSON.stringify(resolved, null, 2)}\n`;
}
