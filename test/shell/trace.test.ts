import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { traceCommand } from '../../lib/shell/trace.ts';
import { createSandbox } from '../support/sandbox.ts';
import { HARMLESS, LEAKS } from './commands.ts';

const box = createSandbox({ after });
const cwd = box.folder('app');
for (const name of ['a.js', 'b.py', 'src/c.js', 'out/old.js', 'Cargo.toml', 'go.mod'])
  box.write(`app/${name}`, '');
box.write(
  'app/package.json',
  JSON.stringify({ scripts: { fix: 'prettier --write src', lint: 'eslint a.js' } }),
);
box.write('app/again.sh', 'sh again.sh; sh again.sh; . ./again.sh; . ./again.sh');
const trace = (command: string) => traceCommand(command, { cwd, home: box.home });

test('programs that tests cannot count on being installed write what their manuals say', () => {
  for (const [command, expected] of Object.entries({
    'npx -y prettier@3 --write "src/**/*.js"': ['fill-folder src'],
    'prettier --check .': [],
    'npm run fix': ['fill-folder src'],
    'npm run lint': [],
    'npm run lint -- --fix': ['write a.js'],
    'pnpm add left-pad': ['write package.json'],
    'npm install': ['write package-lock.json'],
    'npm install -g left-pad': [],
    'uv run ruff format b.py': ['write b.py'],
    'python3 -m black --check b.py': [],
    'eslint --fix --rulesdir src a.js': ['write a.js'],
    'biome check --write --config-path src a.js': ['write a.js'],
    'yapf -i --style Cargo.toml b.py': ['write b.py'],
    'isort --src src b.py': ['write b.py'],
    'gawk -i inplace --file a.js b.py': ['write b.py'],
    'split -p x b.py out/': ['write out/\uE001'],
    'rsync -a a.js copy.js --compare-dest src': ['write copy.js'],
    'cargo fmt -- --check': [],
    'cd src && cargo +nightly fmt -p part': ['fill-folder '],
    'cargo fix --allow-dirty': ['fill-folder '],
    'cargo clippy --fix': ['fill-folder '],
    'cargo clippy': [],
    'cd src && go mod tidy': ['write go.mod'],
    'go mod tidy -diff': [],
    'go -C src fmt ./...': ['fill-folder src'],
    'black --stdin-filename b.py -': [],
    'rsync -a --delete src/ out/': ['delete out/old.js', 'write out/c.js'],
    'rsync -an src/ copy/': [],
    'rsync -a src/ host:copy/': [],
    'curl -fsSLo a.js https://example.com/x': ['write a.js'],
    'wget -qO- https://example.com/x': [],
    'unzip -q x.zip -d src': ['fill-folder src'],
    "sed -i '' s/a/b/ a.js": ['write a.js'],
    "python3 - <<'E'\nfrom pathlib import Path\np = Path('a.js')\np.write_text(p.read_text())\nE": [
      'write a.js',
    ],
    "python3 -c \"p = 'a.js'; s = open(p).read(); p = p + 'x'; open(p, 'w')\"": [],
    "python3 -c \"import shutil; shutil.copy('a.js', 'src')\"": ['write src/a.js'],
    "python3 -c \"import os; os.replace('a.js', 'd.js')\"": ['delete a.js', 'write d.js'],
    "python3 -c \"import os; os.chdir('/'); open('a.js', 'w')\"": [],
  })) {
    const found = trace(command).effects.map(
      (effect) => `${effect.kind} ${effect.path.slice(cwd.length + 1)}`,
    );
    assert.deepEqual(found, expected, command);
  }
});

test('a command that would never end, or grow without bound, is traced to its end', () => {
  for (const bomb of [
    'f() { f; f; f; f; }; f',
    `x=ab; ${'x=$x$x; '.repeat(60)}`,
    `x=(a b); ${'x=("${x[@]}" "${x[@]}"); '.repeat(60)}`,
    `echo ${'{a,b}'.repeat(60)}`,
    `${'for a in {1..60}; do '.repeat(30)}:${'; done'.repeat(30)}`,
    `${'while x; do '.repeat(60)}:${'; done'.repeat(60)}`,
    `x='eval "$x"; eval "$x"; eval "$x"; eval "$x"; eval "$x"'; eval "$x"`,
    `case ${'a'.repeat(200)} in ${'*a'.repeat(50)}b) ;; esac`,
    `${'env '.repeat(5000)}ls`,
    'sh again.sh',
    "echo 'sh w.sh; sh w.sh; echo sh w.sh >> w.sh' > w.sh; sh w.sh",
    'echo x >> w.sh; '.repeat(5000),
  ]) {
    assert.equal(trace(`${bomb}\ntouch ${cwd}/new`).effects.at(-1)?.path, `${cwd}/new`, bomb.slice(0, 50));
  }
  for (const opener of ['(', '$(', '{ ', '"${a:-', 'find ( ']) trace(opener.repeat(20_000));
});

test('no text makes it throw', () => {
  const commands = [...LEAKS, ...HARMLESS].map((command) => command.replace(/@(main|own)/g, cwd));
  const words = [...new Set(commands.flatMap((command) => command.split(' ')))];
  const marks = [...'\n\0\\\'"`$(){}[]<>&|;#~*='.split(''), 'constructor', '__proto__', '\uE000', ''];
  const piece = fc.oneof(fc.constantFrom(...words), fc.constantFrom(...marks), fc.constantFrom(...commands));
  const property = fc.property(
    fc.array(piece, { maxLength: 8 }),
    fc.constantFrom(' ', '', '; '),
    (pieces, gap) => {
      for (const effect of trace(pieces.join(gap)).effects)
        if (effect.kind !== 'git') assert.match(effect.path, /^\//);
      assert.deepEqual(
        traceCommand(pieces.join(gap)).effects.filter(({ kind }) => kind !== 'git'),
        [],
      );
    },
  );
  fc.assert(property, {
    seed: Number(process.env.TEST_SEED ?? 14),
    numRuns: process.env.TEST_LONG ? 50_000 : 1500,
  });
});
