// Makes a program of a table's row that says which of its arguments are written to.
import { inFolder, type Invocation, type Program, write } from '../invocation.ts';
import { type Options, type OptionSyntax, parseOptions } from '../options.ts';

export type Action = (call: Invocation, typed: string, options: Options) => void;

export interface Writer extends OptionSyntax {
  /** What it does to each operand. */
  operands?: Action;
  /** It does not write to its first operand, unless one of these options is given. */
  skipsFirst?: { unless: string };
  /** The operand that it takes when it is given none. */
  byDefault?: string;
  /** It leaves its operands alone unless one of these options is given. */
  when?: string;
  /** With one of these it writes nothing. */
  unless?: string;
  /** Options whose value is a file that it writes. */
  outputs?: string;
  /** The option that names the folder to work in. */
  folder?: string;
}

export const writer =
  (spec: Writer): Program =>
  (outer) => {
    const { valued = '', outputs = '', folder = '', unless = '', skipsFirst, when, byDefault } = spec;
    const options = parseOptions(outer.args, { ...spec, valued: `${valued} ${outputs} ${folder}` });
    if (options.has(`${unless} --help --version`)) return;
    const call = inFolder(outer, options.value(folder));
    for (const output of options.values(outputs)) if (output !== '-') write(call, output);
    if (when !== undefined && !options.has(when)) return;
    const files = options.operands.slice(skipsFirst && !options.has(skipsFirst.unless) ? 1 : 0);
    for (const file of files.length === 0 && byDefault ? [byDefault] : files)
      if (file !== '-') spec.operands?.(call, file, options);
  };
