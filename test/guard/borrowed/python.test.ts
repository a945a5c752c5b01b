import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { admitCommandEvent } from '../../../lib/admission/command-event.ts';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { createPackageBox } from './support.ts';

const project = (name: string, source: string) => ({
  'pyproject.toml': `[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n[project]\nname = "${name}"\nversion = "1.0"\n`,
  [`${source}/__init__.py`]: '',
  '.gitignore': '.venv\n*.egg-info\n__pycache__\n',
  'requirements.txt': 'requests  # not ./here\n',
  'requirements-dev.txt': '-r requirements.txt\n-e .[test]\n',
});

/** setuptools comes from the wheels that virtualenv carries. */
async function createPythonBox(t) {
  const box = createPackageBox(t);
  const wheels = await box.sh(
    box.dir,
    `python3 -c 'import virtualenv.seed.wheels.embed as m; print(m.__path__[0])'`,
  );
  Object.assign(box.env, { PIP_FIND_LINKS: wheels, UV_FIND_LINKS: wheels, UV_NO_INDEX: '1' });
  return {
    ...box,
    /** The checkout that a venv's import really leads to. */
    imported: async (venv: string) =>
      (await box.sh(box.dir, `'${venv}/bin/python' -c 'import shop; print(shop.__file__)'`)).replace(
        /(\/src)?\/shop\/__init__.py$/,
        '',
      ),
  };
}

test('an editable install by pip, with a .pth file', async (t) => {
  const box = await createPythonBox(t);
  const main = box.repo('app', project('shop', 'src/shop'));
  await box.sh(main, 'virtualenv -q .venv && .venv/bin/pip install -qe .');
  const venv = join(main, '.venv');
  const [tree, plain] = [box.worktree(main, 'tree'), box.worktree(main, 'plain')];
  fs.symlinkSync(venv, join(tree, '.venv'));
  const me = actAs(box, 'me');

  await t.test('a linked venv is found', async () => {
    assert.deepEqual(box.borrowed(tree)[0].packages, [
      { name: 'shop', leadsTo: await box.imported(`${tree}/.venv`) },
    ]);
  });
  await t.test('an active venv is found, by its variable or by PATH', () => {
    assert.equal(box.borrowed(plain, { VIRTUAL_ENV: venv })[0].through, venv);
    assert.equal(box.borrowed(plain, { PATH: `${venv}/bin:${box.env.PATH}` })[0].through, venv);
  });
  await t.test('main, and a worktree that does not use the venv, borrow nothing', () => {
    assert.deepEqual([box.borrowed(main, { VIRTUAL_ENV: venv }), box.borrowed(plain)], [[], []]);
  });
  const told = async (sessionId: string, command: string, cwd = plain) => {
    const event = { kind: 'command', command, folder: cwd, cwd, caller: { sessionId }, install: 'settings' };
    return (await admitCommandEvent(box.root, event, 'test')).context;
  };
  for (const [index, command] of ['../app/.venv/bin/pytest', `. ${venv}/bin/activate && pytest`].entries()) {
    await t.test(`a venv that a command names is told of once: ${command.replace(box.dir, '')}`, async () => {
      assert.match(await told(`s${index}`, command), /^rootbound: .* shop leads to \S+\/app\.\n/);
      assert.equal(await told(`s${index}`, command), undefined);
    });
  }
  await t.test('a run with PYTHONPATH, or in main, is no news', async () => {
    assert.equal(await told('a', `PYTHONPATH=src ${venv}/bin/pytest`), undefined);
    assert.equal(await told('b', '.venv/bin/pytest', main), undefined);
  });
  await checkCommands(
    t,
    (line: string) => me.judge(tree, line),
    'deny',
    [
      '.venv/bin/pip install -e .',
      ".venv/bin/python -m pip install --editable '.[test]'",
      'source .venv/bin/activate && pip install .',
      '.venv/bin/pip install -r requirements-dev.txt',
      'cd src && ../.venv/bin/pip install -e ..',
      `${venv}/bin/pip install -e .`,
      '.venv/bin/pip uninstall -y shop',
      'uv pip install -e .',
      'uv pip sync requirements.txt',
      'uv sync',
      'uv add requests',
      'uv run pytest',
      'uv venv --clear',
      'python3 -m venv --clear .venv',
      'virtualenv --clear .venv',
    ],
    [
      '.venv/bin/pip list',
      '.venv/bin/pip install requests',
      '.venv/bin/pip install -r requirements.txt',
      '.venv/bin/pip install --dry-run -e .',
      '.venv/bin/pip install --target build .',
      '.venv/bin/python -m pytest',
      'python3 -m venv own && own/bin/pip install -e .',
      'rm .venv && uv sync',
      'uv pip list',
      'uv lock',
      'uv venv --clear other',
      'rm .venv && uv venv --clear',
      'uv run --no-sync pytest',
      `cd ${main} && .venv/bin/pip install -e .`,
    ],
  );
  await t.test('the command that a refusal offers gives the worktree its own', async () => {
    const [, offered] = /programs: (.*)/.exec((await me.judge(tree, '.venv/bin/pip install -e .')).reason);
    assert.equal(offered, box.borrowed(tree)[0].next);
    assert.equal(await me.run(tree, offered), undefined);
    assert.deepEqual([await box.imported(`${tree}/.venv`), await box.imported(venv)], [tree, main]);
    assert.deepEqual(box.borrowed(tree), []);
  });
  await t.test("after the install that is refused, main is found to run the worktree's code", async () => {
    await box.sh(plain, `${venv}/bin/pip install -qe .`);
    assert.equal(await box.imported(venv), plain);
    assert.deepEqual(box.borrowed(main)[0].packages, [{ name: 'shop', leadsTo: plain }]);
  });
});

test('an editable install by uv, with a finder, in a venv outside the project', async (t) => {
  const box = await createPythonBox(t);
  const main = box.repo('app', project('shop', 'shop'));
  box.env.VIRTUAL_ENV = box.path('venvs/shop');
  await box.sh(main, 'uv venv -q "$VIRTUAL_ENV" && uv pip install -qe .');
  const tree = box.worktree(main, 'tree');
  const me = actAs(box, 'me');
  const [found] = box.borrowed(tree);

  await t.test('it is found', () => assert.deepEqual(found.packages, [{ name: 'shop', leadsTo: main }]));
  await t.test('pointing it at the worktree is refused', async () => {
    assert.equal((await me.judge(tree, 'uv pip install -e .'))?.decision, 'deny');
  });
  await t.test('pointing it back at main passes', async () => {
    await box.sh(tree, 'uv pip install -qe .');
    assert.equal(await actAs(box, 'in-main').run(main, 'uv pip install -qe .'), undefined);
  });
  await t.test('making a venv of its own, and installing there, passes', async () => {
    for (const line of [
      'python3 -m venv v && . v/bin/activate && pip install -e .',
      'uv venv v && v/bin/python -m pip install -e .',
    ])
      assert.equal(await me.judge(tree, line), undefined, line);
  });
  await t.test('the command offered gives the worktree its own', async () => {
    assert.equal(await me.run(tree, found.next), undefined);
    assert.deepEqual(
      [await box.imported(`${tree}/.venv`), await box.imported(box.env.VIRTUAL_ENV)],
      [tree, main],
    );
  });
});

test('a uv project whose venv is a link to that of main', async (t) => {
  const box = await createPythonBox(t);
  const main = box.repo('app', project('shop', 'src/shop'));
  await box.sh(main, 'uv sync -q && git add -A && git commit -qm Lock');
  const [tree, unguarded] = ['tree', 'unguarded'].map((name) => box.worktree(main, name));
  for (const top of [tree, unguarded]) fs.symlinkSync(join(main, '.venv'), join(top, '.venv'));
  const me = actAs(box, 'me');

  await t.test('after the command that the refusal offers, each checkout has its own', async () => {
    await me.run(tree, /run it again: (.*)/.exec((await me.judge(tree, 'uv sync')).reason)[1]);
    assert.equal(await me.run(tree, 'uv sync'), undefined);
    assert.deepEqual(
      [await box.imported(`${tree}/.venv`), await box.imported(`${main}/.venv`)],
      [tree, main],
    );
  });
  await t.test(
    'a worktree inside main may make a venv and install in it, but not in the one above',
    async () => {
      const [nested, caller] = [box.worktree(main, join(main, 'trees/w')), actAs(box, 'nested')];
      assert.equal((await caller.judge(nested, 'uv pip install -e .'))?.decision, 'deny');
      assert.equal(await caller.run(nested, 'uv venv && uv pip install -e .'), undefined);
      assert.equal(await box.imported(`${nested}/.venv`), nested);
    },
  );
  await t.test('uv run, which is refused, would point main at the worktree', async () => {
    await box.sh(unguarded, 'uv run -q true');
    assert.equal(await box.imported(`${main}/.venv`), unguarded);
  });
});
