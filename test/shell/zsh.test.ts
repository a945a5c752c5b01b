import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { selectCommand } from '../../lib/ledger/shell-rules.ts';
import { traceCommand } from '../../lib/shell/trace.ts';
import { createSandbox } from '../support/sandbox.ts';
import { HARMLESS, LANDINGS, LEAKS, lines } from './commands.ts';
import { createProject, mismatches, ZSH } from './project.ts';

const project = createProject(createSandbox({ after }), [ZSH, '-f']);

const ZSH_LEAKS = lines(String.raw`
rm ~/code/**/guide.md
rm @main/**/*space.js
cd ~/code; rm -f app/***/two.js
ls *.md(N); rm @main/todo.txt
ls *.(md|js)(.om[1]) && git -C @main stash
ls (lib|docs)/*; rm @main/todo.txt
found=(*.md(N)); rm @main/todo.txt
for f in *.md(N); do rm -f @main/todo.txt; done
echo $(ls *.md(N); rm @main/todo.txt)
diff =(ls) README.md; rm @main/todo.txt
cat =(rm @main/todo.txt)
echo §{(s:/:)PWD} §{=PWD} $#PWD; rm @main/todo.txt
echo x >! @main/README.md
echo x >>!@main/README.md
{ echo a; echo b } >! @main/README.md
ls &>! @main/list.txt
echo x > @main/lib/{one,two}.js
noglob rm @main/todo.txt
noglob touch @main/lib/*.js
nocorrect git -C @main stash
=rm @main/todo.txt
all=(README.md); all+=@main/todo.txt; rm $all
repeat 2 rm -f @main/todo.txt
all=(README.md @main/todo.txt); rm $all
all=(@main/todo.txt README.md); rm $all[1]
all=(@main/todo.txt README.md); rm "§{all[1]}"
all=(README.md @main/todo.txt); rm "$all[-1]"
all=(@own @main); for top in $all; do rm $top/README.md; done
all=(@own @main); rm $all[2]/todo.txt
f='@main/lib/with space.js'; rm $f
f=@main/lib/one.js; rm §{f:h}/two.js
f=@main/lib/one.js; rm $f:h:h/todo.txt
f=lib/one.js; rm @main/lib/$f:t
true | cd @main; rm todo.txt
wipe() { rm @main/todo.txt }; wipe
if [[ -f README.md ]] { rm @main/todo.txt }; ls
if [[ -f nothing ]] { exit }; rm @main/todo.txt
{ ls } always { rm @main/todo.txt }
() { rm @main/todo.txt }
for f (a b) rm -f @main/todo.txt
for f in a b; ls; rm @main/todo.txt
for k v in a b; do ls; done; rm @main/todo.txt
foreach f (a b) ⏎ ls ⏎ end ⏎ rm @main/todo.txt
ls (#i)readme*; rm @main/todo.txt
if [[ -f README.md ]] rm @main/todo.txt
case a { a) ls;; }; rm @main/todo.txt
function one two { ls }; rm @main/todo.txt
repeat 2 { rm -f @main/todo.txt }
echo x >>| @main/README.md
echo x >&! @main/README.md
echo x &>| @main/README.md
echo x >>&! @main/README.md
all=(a @main/todo.txt b); rm -f $all[2,-1]
all=(a @main/todo.txt); for i in 1 2; do rm -f $all[$i]; done
all=(a @main/todo.txt); shift all; rm §{all[1]}
set -A all @main/todo.txt a; rm $all[1]
set -- a @main/todo.txt; rm $@[2]
echo @main | read top; rm $top/todo.txt
print -l @main/todo.txt | xargs rm
chdir @main; rm todo.txt
pushd -q @main && rm todo.txt
rm ~/code/**/todo.txt(.)
rm ~/code/*/todo.(txt|md)
rm -rf ~/code/*(N)
rm -rf ~/code/*(/)
rm -rf ~/code/a*p(/N)
rm -rf ~/code/(app|none)
cd @main && rm *(.)
cd @main && rm (todo|x).txt
for ((i = 0; i < 2; i++)) ls; rm @main/todo.txt
set -- a b c d e f g h i @main/todo.txt; rm $10
cd @main; command cd @own; rm README.md
setopt extendedglob; rm @main/lib/^one.js
set -o EXTENDED_GLOB; cd @main; rm lib/*.js~*one*
setopt globdots; rm @main/*env
unsetopt caseglob; rm @main/TODO*
bash -c 'shopt -s dotglob; rm @main/*env'
bash -c 'shopt -s nocaseglob; rm @main/TODO*'
sleep 0 &| rm @main/todo.txt
bash -c 'all=(@main/todo.txt README.md); rm §{all[0]}'
bash -c 'shopt -s globstar; rm ~/code/**/guide.md'
`);

const ZSH_HARMLESS = lines(String.raw`
rm **/*.js
rm @main/**/*.none
noglob rm -f @main/lib/*.js
rm -f ~/code/**/*.none(N)
rm -f @main/lib/^one.js
setopt extendedglob; rm -f '@main/lib/^one.js'
setopt globdots; setopt noglobdots; rm -f @main/*env
rm -rf ~/code/(tmp|none) ~/code/*(.N)
rm *(.) lib/(one|two).js
set -- @main/todo.tx; rm -f $10
all=(@main/); all+=todo.txt; rm -f $all[2]
cd @main && echo x >! @own/README.md
cd @main && ls <1-5>.txt
all=(README.md @main/todo.txt); rm §{all[1]}
all=(@main/todo.txt README.md); rm -f §{all[0]}
all=(@main/todo.txt README.md); rm -f "$all"
all=(@main/todo.txt a b); rm -f $all[2,3]
all=(@main/todo.txt a); shift all; rm -f $all[1]
set -- @main/todo.txt a; rm -f $@[2] $argv[2]
cd @main; chdir @own; rm README.md
f=@main/todo.txt; rm -f $f[2]
f='README.md @main/todo.txt'; rm -f $f
f='@main/lib/*.js'; rm -f $f
f=@main/README.md; rm §{f:t}
f=@main/README.md; rm $f:t
f=@main/README.md; touch $f:s/app/tmp/
d=@main; echo . | read d; rm $d/README.md
never() { rm @main/todo.txt }; ls
if [[ -f nothing ]] { cd @main }; rm README.md
f=@main/todo.txt; for f (README.md) rm $f
setopt ksh_arrays; all=(@main/todo.txt README.md); rm §{all[1]}
cd @main; cd app tmp; touch new
bash -c 'ls *.md(N); rm @main/todo.txt'
bash -c 'rm -f ~/code/**/guide.md'
`);

/** zsh runs no line of a script that has a syntax error. */
const inBoth = (commands) => commands.filter((command) => !/if then fi/.test(command));

test('a command that changes another checkout is refused', async () => {
  const commands = [...ZSH_LEAKS, ...inBoth(LEAKS)];
  assert.deepEqual(await mismatches(project, commands, { refused: true, changed: true }), []);
});

test('a command that only seems to is let through', async () => {
  const commands = [...ZSH_HARMLESS, ...HARMLESS];
  assert.deepEqual(await mismatches(project, commands, { refused: false, changed: false }), []);
});

test('landing work is let through', async () => {
  assert.deepEqual(await mismatches(project, LANDINGS, { refused: false, changed: true }), []);
});

test('a large node_modules does not hide a deep file from **', (t) => {
  const box = createSandbox(t);
  // Each folder counts as several entries.
  for (let index = 0; index < 2500; index++) box.folder(`app/node_modules/p${index}`);
  const deep = box.write('app/src/a/b/c/notes.log', '');
  const { effects } = traceCommand('rm app/**/*.log', { cwd: box.dir, home: undefined, shell: ZSH });
  assert.deepEqual(
    effects.map(({ path }) => path),
    [deep],
  );
});

test('what cannot be understood hides no command from the ledger', () => {
  for (const command of [
    'ls *.md(N); git push',
    'if [[ -f a ]] { git push }',
    'noglob git push',
    'for r (a b) git push',
  ])
    for (const shell of [ZSH, undefined])
      assert.equal(selectCommand(command, undefined, shell)?.rule, 'git push', command);
});

test('where the shell is not known, what bash and zsh read differently is unknown', () => {
  const trace = (command) => traceCommand(command, { cwd: project.own, home: undefined });
  for (const command of [
    'a=(README.md lib); rm -r ${a[1]}',
    'a=(README.md lib); rm -r $a',
    'a="README.md lib"; rm -r $a',
    'rm **/one.js',
    'ls >! README.md',
  ]) {
    const { effects, unseen } = trace(command);
    assert.deepEqual([effects, unseen.map(({ destructive }) => destructive)], [[], [true]], command);
  }
  assert.equal(trace('a=(README.md); rm $a "${a[@]}"').effects[0].path, `${project.own}/README.md`);
});
