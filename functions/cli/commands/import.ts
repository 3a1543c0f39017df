import { InvalidArgumentError } from 'commander';
import { readText } from '../../../shared/input/files.ts';
import { configText, importText, importWords, remarksOn } from '../../../shared/input/import/import.ts';
import type { Imported } from '../../../shared/input/import/translate.ts';
import type { Variables } from '../../../shared/input/import/variables.ts';
import { InputError } from '../../../shared/model/errors.ts';
import { type AddCommand, examples } from '../command.ts';
import { withJson } from '../flags.ts';
import { printJson, type Terminal } from '../terminal.ts';

function addVariable(pair: string, earlier: Variables | undefined): Variables {
  const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new InvalidArgumentError('Give NAME=VALUE.');
  return new Map(earlier).set(name, value);
}

async function importFrom(words: readonly string[], variables: Variables, { stdin }: Terminal): Promise<Imported> {
  if (words.some((word) => /^-./.test(word))) {
    if (/^-|cluster-autoscaler$/.test(words[0] ?? '') && words[0] !== '-') return importWords(words, variables);
    throw new InputError('give a file or flags, not both');
  }
  const [path = '-', ...more] = words;
  if (more.length > 0) throw new InputError('give one file');
  const { source, text } = await readText(path, stdin);
  return importText(text, source, variables);
}

export const addImport: AddCommand = (program, context) => {
  withJson(program.command('import'))
    .description('turn Cluster Autoscaler’s Deployment, Helm values or flags, or Karpenter’s NodePools, into a config')
    .argument(
      '[source...]',
      'a file with the manifest, the values or the flags (default: standard input), or -- and the flags',
    )
    .option('--env <name=value>', 'the value of a variable that a flag uses', addVariable)
    .addHelpText(
      'after',
      examples(
        'kubectl -n kube-system get deployment cluster-autoscaler -o yaml | davit import > davit.yaml',
        'davit import values.yaml > davit.yaml',
        'kubectl get nodepools,ec2nodeclasses -o yaml | davit import > davit.yaml',
        'davit import -- --cloud-provider=aws --nodes=1:10:workers',
      ),
    )
    .action(async (words: string[], { env = new Map(), json }: { env?: Variables; json?: boolean }) => {
      const imported = await importFrom(words, env, context);
      if (json) return printJson(context, { apiVersion: 'davit/v1', kind: 'Import', ...imported });
      context.stdout.write(configText(imported));
      // The comments have gone into a file, where nobody may look.
      if (!context.stdout.isTTY) for (const line of remarksOn(imported)) context.stderr.write(`${line}\n`);
    });
};
