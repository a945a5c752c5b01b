// Reads a program's arguments as getopt does.

export interface Options {
  operands: string[];
  /** The operands that follow `--`, if it is there. */
  afterDashes: string[] | undefined;
  /** Each takes names that are separated by spaces, such as `-n --dry-run`. */
  has(names: string): boolean;
  count(names: string): number;
  values(names: string): string[];
  value(names: string): string | undefined;
}

export interface OptionSyntax {
  /** The options that take a value. */
  valued?: string | undefined;
  /** Short options whose value, if they have one, is the rest of the same word. */
  attached?: string | undefined;
  /** Whether the first operand ends the options, as for a program that runs another. */
  ordered?: boolean | undefined;
}

export function parseOptions(args: readonly string[], syntax: OptionSyntax = {}): Options {
  const valued = new Set(syntax.valued?.split(' '));
  const attached = new Set(syntax.attached?.split(' '));
  const given: { name: string; value?: string | undefined }[] = [];
  const operands: string[] = [];
  let rest: string[] = [];
  let afterDashes: string[] | undefined;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    const isOperand = !word.startsWith('-') || word === '-';
    if (word === '--' || (isOperand && syntax.ordered)) {
      rest = args.slice(isOperand ? at : at + 1);
      if (!isOperand) afterDashes = rest;
      break;
    }
    if (isOperand) operands.push(word);
    else if (word.startsWith('--') || valued.has(word)) {
      const [, name = word, value] = /^([^=]*)=([^]*)$/.exec(word) ?? [];
      given.push({ name, value: value ?? (valued.has(name) ? args[++at] : undefined) });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        if (!valued.has(name) && !attached.has(name)) given.push({ name });
        else {
          given.push({ name, value: word.slice(letter + 1) || (valued.has(name) ? args[++at] : '') });
          break;
        }
      }
    }
  }
  const named = (names: string): typeof given => {
    const wanted = names.split(' ');
    return given.filter(({ name }) => wanted.includes(name));
  };
  const values = (names: string): string[] => named(names).flatMap(({ value }) => value ?? []);
  return {
    operands: operands.concat(rest),
    afterDashes,
    has: (names) => named(names).length > 0,
    count: (names) => named(names).length,
    values,
    value: (names) => values(names).at(-1),
  };
}
