// Puts the hooks' gate together. Its lists come from the tables that Node goes by, so the two cannot drift apart.
import { readFileSync, writeFileSync } from 'node:fs';
import { DEFAULT_RULES } from '../lib/ledger/default-rules.ts';
import { BUILTINS } from '../lib/shell/builtins.ts';
import { GH_READERS } from '../lib/shell/programs/git.ts';
import { GIT_READERS } from '../lib/shell/programs/git-subcommands.ts';
import { PROGRAMS } from '../lib/shell/programs/index.ts';
import { PRINTERS } from '../lib/shell/programs/printers.ts';
import { READERS } from '../lib/shell/programs/readers.ts';

export function writeGate(file: string): void {
  const editors = ['sed', 'gsed', 'awk', 'sort'];
  const readers = [...READERS, ...Object.keys(PRINTERS), 'true'].filter((name) => !editors.includes(name));
  const patterns = {
    DEFAULT_RULES: DEFAULT_RULES.map((rule) => `*${rule.replaceAll(' ', '*')}*`),
    GIT_READERS,
    GH_READERS,
    READERS: readers,
    TRACED_PROGRAMS: Object.keys({ ...BUILTINS, ...PRINTERS, ...PROGRAMS }).filter(
      (name) => /^\w[\w-]*$/.test(name) && !readers.includes(name),
    ),
  };
  const text = Object.entries(patterns).reduce(
    (filled, [name, words]) => filled.replace(`@${name}@`, words.join(' | ')),
    readFileSync('lib/agents/claude/hooks/gate.sh', 'utf8').replace('@HARMLESS@', () =>
      readFileSync('lib/admission/harmless.sh', 'utf8'),
    ),
  );
  writeFileSync(file, text, { mode: 0o755 });
}
