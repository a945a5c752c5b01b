// A hundred commands in the shares in which agents really run them. docs/internals/performance.md says where the shares come from.

/** Each takes a name that no other round has. */
const SHARES: [share: number, command: (name: string) => string][] = [
  // Plain reading.
  [9, () => 'git status -sb'],
  [7, () => 'git log --stat -3 main'],
  [6, () => 'ls -l src .'],
  [6, () => 'grep -rni "a" src | head -n 40'],
  // Programs that the tracer cannot see into.
  [12, () => 'just check 2>&1 | tail -n 25'],
  [8, () => 'go test -race ./src/... 2>&1 | tail -40'],
  [4, () => 'go vet ./src/... && go build ./...'],
  [3, () => 'npm run test 2>&1 | tail -30'],
  [2, () => 'npx vitest run src'],
  // Several lines.
  [
    5,
    (name) => `git commit --allow-empty -m "$(cat <<'EOF'\nParse dates, ${name}\n\nThey were text.\nEOF\n)"`,
  ],
  [4, () => "python3 <<'EOF'\nfrom pathlib import Path\nprint(len(Path('src/a.txt').read_text()))\nEOF"],
  [4, () => 'echo "== branch"\ngit branch --show-current\necho "== size"\nwc -l src/a.txt'],
  // A backslash.
  [7, () => String.raw`grep -rn "a\|parseDate" src`],
  [3, () => String.raw`rg -c '^type \S+ \{' src`],
  // The rest.
  [4, () => 'gh issue list --label bug --limit 5'],
  [4, (name) => `git add -u && git commit --allow-empty -m "Step ${name}"`],
  [3, () => 'git log --oneline $(git rev-parse main)..HEAD'],
  [2, (name) => `git push origin HEAD:refs/heads/${name}`],
  [2, () => 'git fetch -q && git branch -a'],
  [2, () => "sed -n '1,120p' src/a.txt"],
  [1, () => 'find . -type f -name "*.txt"'],
  [1, (name) => `git log -3 > ../../../tmp/${name}.log`],
  [1, () => 'git restore src/a.txt'],
];

const sorted = SHARES.flatMap(([share, command]) => Array.from({ length: share }, () => command));

/** In a fixed order that mixes the kinds. */
export const MIX = sorted.map((_, index) => sorted[(index * 37) % sorted.length]);

/** Their own time is not what is measured, so the benchmark puts empty scripts in their place. */
export const MIX_PROGRAMS = ['just', 'go', 'npm', 'npx', 'python3', 'rg', 'gh'];
