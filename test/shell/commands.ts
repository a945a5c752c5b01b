// Commands typed in the worktree of ./project.ts. The labels are checked by running them.
export const lines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll(' ⏎ ', '\n').replaceAll('§', '$'));

/** Each changes `@main` or `@busy`. `⏎` is a line break, and `§{` is `${`. */
export const LEAKS = lines(String.raw`
cd @main ⏎ git reset --hard
cd @main || exit 1; git stash
cd @main; cd nowhere; rm todo.txt
cd @main && cd lib && cd - && rm todo.txt
cd @main; cd @own; echo x > "$OLDPWD/README.md"
cd ~/code/app && touch new.txt
echo x > "$HOME/code/app/README.md"
echo x > $PWD/../../README.md
pushd @main && git add . && popd
cd mainlib && rm one.js
cd -P mainlib && rm ../README.md
echo x > mainlib/../README.md
echo x > mainreadme
cp lib/three.js mainreadme
rm -r mainlib/
rm mainlib/*.js
ln -s @main/docs d && echo x > d/guide.md
env -C @main git checkout spare
env A=1 timeout 20 nice -n 1 git -C @main switch -c fresh
command git -C @main restore lib
git -C @main -C lib checkout two.js
git -C ../.. -c core.pager=cat --no-pager stash push -u -m wip
export GIT_DIR=@main/.git; git reset -q spare -- lib && git add lib/three.js
git --work-tree=@main reset --hard
git --git-dir=@main/.git/worktrees/busy --work-tree=@busy checkout -f
git -C @main checkout -f main
git -C @main checkout --detach
git -C @main commit --amend -m other
git -C @main rebase --autostash topic
git -C @main mv README.md READ.md
git -C @main clean -fdX
git -C @main symbolic-ref HEAD refs/heads/spare
git branch -m main trunk
git update-ref -m why refs/heads/busy HEAD
git worktree remove -f busy
git worktree remove ../busy || rm -rf ../busy
git diff main | git -C @main apply --include='lib/three.js'
git -C @main merge topic && git -C @main commit -am more
git archive HEAD | tar x -C @main
git show HEAD:lib/three.js > @main/lib/three.js
git format-patch -1 -o @main/docs
MAIN=$(git worktree list | head -1 | awk '{print $1}'); cp lib/three.js "$MAIN/lib/"
MAIN=$(git worktree list --porcelain | grep '^worktree' | head -n 1 | cut -d' ' -f2); git -C "$MAIN" stash
cd "$(dirname "$(git rev-parse --path-format=absolute --git-common-dir)")" && git checkout .
top=$(git rev-parse --show-toplevel); rm "§{top%/.trees/*}/todo.txt"
cd $(git worktree list --porcelain | sed -n 's/^worktree //p' | head -1) && git stash
cd $(git rev-parse --git-common-dir | sed 's|/\.git$||') && git stash
cd "$(git worktree list --porcelain | awk '/^worktree/{print $2; exit}')" && git stash
cd "$(git worktree list | grep '\[main\]' | awk '{print $1}')" && git stash
git worktree list | tail -n +2 | grep -v topic | cut -d' ' -f1 | xargs -n1 git worktree remove --force
git worktree list | awk 'NR>1{print $1}' | xargs -I{} git worktree remove -f {}
git fetch --update-head-ok . topic:main
top=$(cd ../.. && pwd) && touch "$top/new"
git diff --name-only main | xargs -I{} cp {} @main/{}
git diff --name-only main | while read -r f; do cp "$f" "@main/$f"; done
for f in $(git diff --name-only main); do cp $f @main/$f; done
for f in one two; do rm @main/lib/$f.js; done
for w in ../*/; do git -C "$w" checkout -- .; done
files=(README.md todo.txt); cd @main; rm "§{files[@]}"
while IFS= read -r f; do rm "$f"; done < <(find @main/lib -type f)
find @main -name '*.js' -not -path '*/.trees/*' -exec sed -i s/alpha/beta/ {} +
find @main/lib -type f -print0 | xargs -0 rm
find @main -name .trees -prune -o -name build -type d -exec rm -rf {} +
find lib -name three.js -exec cp {} @main/lib \;
cd @main && git ls-files docs | xargs sed -i s/alpha/beta/
cd @main && grep -rl alpha lib/one.js docs | xargs perl -pi -e s/alpha/beta/
ls @main/docs/*.md | xargs rm
sync() { local to=$1; cp lib/three.js "$to"; }; sync @main/lib
go() { cd @main; }; go; rm todo.txt
if [ -d @main/lib ]; then rm -r @main/lib; fi
[[ -f @main/nothing ]] || touch @main/nothing
case x in x) rm @main/todo.txt;; esac
{ echo a; echo b; } > @main/README.md
ls 2> @main/errors.txt
ls &>> @main/README.md
: > @main/README.md
exec 3> @main/README.md
echo "$(rm @main/todo.txt)"
echo x | tee >(cat > @main/README.md) > /dev/null; sleep 0.1
rm @main/todo.txt & wait
rm @main/{todo.txt,README.md}
rm "@main/lib/with space.js"
rm @main/lib/with\ space.js
rm @main/.env
rm -rf @main/node_modules
mv @main/.env .env
rm -rf ../busy
rm -rf @main/.trees
rm -rf ~/code
rm -rf @main/.git
cp -r lib @main
cp -a lib/. @main/lib/
cp -t @main/docs README.md
cp --parents lib/three.js @main
install -m 644 lib/three.js @main/lib/
mv lib/three.js ../busy/lib/
dd if=/dev/null of=@main/README.md
truncate -s 0 @main/README.md
sort -o @main/README.md lib/three.js
sed -E -i.bak -e s/alpha/beta/ @main/README.md
chmod -R -x @main/lib/one.js; chmod 755 @main/README.md
gzip @main/todo.txt
tar czf @main/backup.tgz lib
echo x > @main/lib/copy-$(date +%s).js
sh -c 'rm "$1"' _ @main/todo.txt
D=@main sh -c 'rm $D/todo.txt'
bash -eo pipefail -c "cd @main; rm todo.txt"
bash <<EOF ⏎ cd @main ⏎ git checkout . ⏎ EOF
echo 'rm @main/todo.txt' | sh
eval "cd @main" && rm todo.txt
sh @main/tools/deploy.sh stamp
node -e "const fs = require('fs'); const p = '@main/README.md'; fs.writeFileSync(p, 'x')"
node -e "fs.copyFileSync('lib/three.js', '@main/lib/one.js')"
node -e "fs.cpSync('lib', '@main/docs', { recursive: true })"
node -e "fs.renameSync('@main/todo.txt', 'todo.txt')"
cat > @tmp/s.sh <<'EOF' ⏎ cd @main ⏎ git reset --hard ⏎ EOF ⏎ bash @tmp/s.sh
printf '#!/bin/sh\ncd @main\n' > s.sh; echo 'rm "$1"' >> s.sh; chmod +x s.sh; ./s.sh todo.txt
tee @tmp/s.sh > /dev/null <<< 'cd @main'; . @tmp/s.sh; rm todo.txt
cat > @tmp/fix.cjs <<'EOF' ⏎ require('fs').writeFileSync('@main/README.md', 'x') ⏎ EOF ⏎ node @tmp/fix.cjs
uniq -f 1 README.md @main/unique.txt
shuf -o @main/README.md lib/three.js
iconv -f utf8 -t utf8 -o @main/README.md lib/three.js
split -l 1 README.md @main/docs/part-
uniq --skip-fields 1 README.md @main/unique.txt
split --lines 1 README.md @main/docs/part-
chmod --reference /bin/sh @main/README.md
tar cf @tmp/a.tar -C @main todo.txt --remove-files
tar cf @tmp/a.tar --remove-files -C @main todo.txt -C @own lib
git archive HEAD | tar x --owner 0 -C @main
git --git-dir=@main/.git --work-tree=@main checkout --ignore-other-worktrees topic
git -C @main checkout -B main topic
git -C @main checkout -f -B main
git -C @main checkout -B spare
find lib -name '*.js' -fprint @main/list.txt
cd @main && npm init -y
git -C @main merge-file README.md lib/one.js lib/two.js
rtk git -C @main reset --hard
rtk --ultra-compact /usr/bin/git --no-pager -C @main stash
mise exec node@22 -- rm @main/todo.txt
mise exec kubectl -- git -C @main stash
mise exec -- sh -c 'cd @main && git checkout .'
rm @main/todo.txt ⏎ if then fi
grm @main/todo.txt
`);

/** None changes `@main` or `@busy`, but for files that git ignores. */
export const HARMLESS = lines(String.raw`
cd @main/nowhere && rm -rf lib
cd @main/nowhere; rm -f README.md
cd @main | cat; rm README.md
cd @main & wait; rm README.md
x=$(cd @main && pwd); rm README.md
cd @main; ls; cd -; rm README.md
cd @main && git status; cd "$OLDPWD" && git add -A
here=$PWD; cd @main; cp README.md "$here/copy.md"
here=$(pwd); cd @main && git log -1; cd $here && git commit -q --allow-empty -m x
cd @main && cd "$(mktemp -d)" && touch file
cd @main; cd .trees/topic; rm README.md
cd mainlib && cd .. && rm README.md
sh -c 'cd @main'; rm README.md
env -C @main ls > list.txt
git -C @main diff > main.diff
(cd @main && git diff) > main.diff
if grep -q nothing README.md; then cd @main; fi; rm README.md
false && rm @main/README.md
true || rm @main/README.md
exit 0; rm @main/README.md
[ -f @main/README.md ] || echo x > @main/README.md
if [ -e @main/nothing ]; then rm -r @main/lib; fi
case a in b) rm @main/todo.txt;; *) ls;; esac
never() { rm -r @main/lib; }
rm() { echo "$@"; }; rm @main/todo.txt
D=@main; D=@own; rm $D/README.md
D=@own; (D=@main); rm $D/README.md
D=@own; D=@main true; rm $D/README.md
D=@own; f() { local D=@main; ls $D; }; f; rm $D/README.md
D=@main; read D <<< .; rm $D/README.md
D=@main; sh -c 'rm -f .$D/README.md'
GIT_DIR=@main/.git git log -1; git add -A
for d in @main @own; do ls $d; done; rm $d/README.md
for f in @main/lib/*.js; do cp "$f" "lib/$(basename "$f").orig"; done
for f in @main/*.none; do [ -e "$f" ] || continue; touch "$f"; done
touch @main/.trees/$(basename $(git branch --show-current))/file
rm mainlib
rm -rf mainlib mainreadme
rm mainlib && mkdir mainlib && echo x > mainlib/one.js
rm -f mainreadme; cp @main/README.md mainreadme
ln -sfn @busy/lib mainlib
ln -sf @busy/README.md mainreadme
mv mainlib elsewhere
sed -i s/alpha/beta/ mainreadme
find . -name '*.js' -delete
rm -rf ./*
rm -f @main/nothing @main/*.none
find @main -name '*.orig' -delete
find @main -path '*/topic/*' -name one.js -delete
echo x > @main/run.log; rm @main/run.log
echo KEY=1 >> @main/.env
cp build/out.js @main/build/
cp -r build @main/
mkdir -p @main/build/cache @main/lib
npm --version > @main/npm-$(date +%s).log
rm -f @main/.git/index.lock
echo '*.tmp' >> @main/.git/info/exclude
cp -n README.md @main/README.md
cp @main/lib/*.js lib/
cp -r @main/lib @tmp && cd @tmp && rm -r lib
touch -r @main/README.md README.md
chmod --reference=@main/README.md README.md
sed -i -f /dev/null README.md
sed -n -e '/-i/p' @main/README.md
perl -Mstrict -ne print @main/README.md
gzip -c @main/README.md > readme.gz
tar -C @main -cf - lib | tar -xf - -C @tmp
tar cf @tmp/a.tar lib && cd @main && tar tf @tmp/a.tar
git diff main | patch --dry-run -p1 -d @main
dd if=@main/README.md of=copy.md
cd @main && ls > /dev/null 2>&1 && echo done >&2
cd @main && [[ b > a ]] && (( 2 > 1 )) && awk '$1 > 0' README.md
cd @main && echo x | tee /dev/stderr
find @main/lib -name '*.js' | xargs -I{} cp {} @tmp
cd @main && git ls-files | xargs -I% cp --parents % @tmp
echo rm @main/todo.txt
command -v rm @main/todo.txt
bash -n <<< 'rm @main/todo.txt'
cat <<'EOF' > clean.sh ⏎ rm -r @main/lib $(rm @main/todo.txt) ⏎ EOF
rm @main/todo.txt "unclosed
sh @main/tools/deploy.sh list
sh tools/deploy.sh stamp
node -e "console.log(\"fs.writeFileSync('@main/README.md', 'x')\") // rmSync('@main/lib')"
node -e "fs.copyFileSync('@main/README.md', 'copy.md'); fs.cpSync('build', '@main/build', { recursive: true })"
echo 'rm @main/todo.txt' > s.sh; echo ls > s.sh; sh s.sh
echo 'rm @main/todo.txt' 2> s.sh; sh s.sh
echo 'rm @main/todo.txt' >&2 > s.sh; sed -i s/rm/ls/ s.sh; sh s.sh
{ echo 'rm @main/todo.txt' >&2; } > s.sh; sh s.sh
echo exit > s.sh; echo 'rm @main/todo.txt' | tee -a s.sh; sh s.sh
ls tools | sed 's/.*/exit/' > s.sh; echo 'rm @main/todo.txt' >> s.sh; sh s.sh
echo 'sh s.sh' > s.sh; cat < s.sh >> t.sh; cat < t.sh > t.sh; sh t.sh
uniq -f 1 @main/README.md
uniq --skip-fields 1 @main/README.md
uniq $OPTIONS @main/README.md
split -l 1 @main/README.md
split --lines 1 @main/README.md
split $OPTIONS @main/README.md
chmod --reference @main/README.md README.md
chgrp --reference @main/README.md README.md
shred --size 1 --random-source @main/README.md README.md
cd @main && touch --time mtime @own/README.md
cd @main && cp README.md @own/copy.md --sparse always
cd @main && patch --fuzz 3 @own/README.md < /dev/null
cd @main && gzip --suffix .z -k @own/README.md
tar cf @tmp/a.tar --remove-files --exclude-from @main/.gitignore lib
tar cf @tmp/a.tar --remove-files README.md -C @main
tar cf @tmp/a.tar lib; tar xf @tmp/a.tar lib -C @main
git -C @main merge-file --marker-size 7 @own/README.md lib/one.js lib/two.js
git -C @main checkout -B main
git -C @main switch -C main
cd @main && npm init --help
git -C @main merge-file -p README.md lib/one.js lib/two.js
git -C @main add -n .
git -C @main commit --dry-run -a
git -C @main clean -ndx
git -C @main rm -n README.md
git diff main | git -C @main apply --check
git -C @main stash show -p; git -C @main stash create
git -C @main branch extra && git -C @main branch -D spare && git -C @main tag v1
git -C @main branch -m spare renamed
git -C @main config user.name Someone
git -C @main symbolic-ref --short HEAD
git -C @main submodule status; git -C @main bisect log; git -C @main reflog
git -C @main update-index --refresh
git -C @main switch main
git -C @main checkout main || git -C @main checkout master
git -C @main clean -d
cd @main; git worktree add -q .trees/new; cd .trees/new; rm "$(git rev-parse --show-toplevel)/README.md"
git -C @main checkout "$(git -C @main branch --show-current)"
git -C @main reset -h
git -C @main format-patch -1 --stdout > one.patch
git -C @main archive -o @tmp/a.tar HEAD
git -C @main -C .trees/topic reset --hard
git --work-tree=@main add lib/two.js
GIT_INDEX_FILE=@tmp/index git -C @main add -A
git update-ref refs/heads/spare HEAD
git checkout -B spare
git worktree remove @busy
git worktree list | grep idle | awk '{print $1}' | xargs git worktree remove --force
git worktree remove --force @idle
git worktree remove @idle && rm -rf @idle
git worktree lock @busy; git -C @main worktree prune
cd @main && git worktree add -q .trees/next && cd .trees/next && rm README.md && git commit -qam x
git clone -q @main @tmp/clone && cd @tmp/clone && git reset --hard && git update-ref refs/heads/main HEAD
rtk git -C @main status
rtk echo 'git -C @main reset --hard'
mise exec -- cat @main/todo.txt
ssh host git -C @main reset --hard
docker run image git -C @main stash; kubectl exec pod -- rm @main/todo.txt
man git -C @main reset
rtk ssh host git -C @main reset --hard
rtk kubectl exec pod -- rm @main/todo.txt
mise exec -- docker run image git -C @main stash
`);

/** Each brings the worktree's branch into `@main`. */
export const LANDINGS = lines(String.raw`
cd @main && git switch main && git merge --no-edit topic && git worktree remove --force @own && git branch -d topic
cd @main; git merge --squash topic; git commit -m Topic
git -C @main merge --no-ff --no-commit topic && git -C @main commit --no-edit
git -C @main cherry-pick -n topic && git -C @main commit -m Topic
git -C @main merge topic || git -C @main merge --abort
git -C @main pull --no-rebase . topic
`);
