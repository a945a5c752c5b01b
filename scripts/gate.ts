// Puts the hooks' gate together. Its lists come from the tables that Node goes by, so the two cannot drift apart.
import { readFileSync, writeFileSync } from 'node:fs';
import { DEFAULT_RULES } from '../lib/ledger/default-rules.ts';
import { BUILTINS } from '../lib/shell/builtins.ts';
import { PROGRAMS } from '../lib/shell/programs/index.ts';
import { PRINTERS } from '../lib/shell/programs/printers.ts';

export function writeGate(file: string): void {
  const traced = Object.keys({ ...BUILTINS, ...PRINTERS, ...PROGRAMS }).filter((name) =>
    /^[\w-]+$/.test(name),
  );
  const text = readFileSync('lib/agents/claude/hooks/gate.sh', 'utf8')
    .replace('@HARMLESS@', () => readFileSync('lib/admission/harmless.sh', 'utf8'))
    .replace('@DEFAULT_RULES@', DEFAULT_RULES.map((rule) => `*${rule.replaceAll(' ', '*')}*`).join(' | '))
    .replace('@TRACED_PROGRAMS@', traced.join(' | '));
  writeFileSync(file, text, { mode: 0o755 });
}
