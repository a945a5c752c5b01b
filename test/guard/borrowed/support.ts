import assert from 'node:assert/strict';
import { delimiter, dirname } from 'node:path';
import { findCheckout } from '../../../lib/checkout/checkout.ts';
import { findBorrowed } from '../../../lib/guard/borrowed/find.ts';
import { createSandbox } from '../../support/sandbox.ts';
import { toolPackage, toolProgram } from '../../support/tools.ts';

/** A sandbox whose package managers are those of test/tools, and stay offline. */
export function createPackageBox(t) {
  const box = createSandbox(t);
  Object.assign(box.env, {
    PATH: [toolPackage('.bin'), dirname(toolProgram('uv')), box.env.PATH].join(delimiter),
    CI: '1',
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    PIP_NO_INDEX: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    UV_OFFLINE: '1',
    UV_PYTHON_DOWNLOADS: 'never',
  });
  return {
    ...box,
    async sh(cwd: string, command: string) {
      const { status, stdout, stderr } = await box.run('sh', ['-c', command], { cwd });
      assert.equal(status, 0, `${command}\n${stdout}${stderr}`);
      return stdout.trim();
    },
    borrowed: (checkout: string, env = {}) =>
      findBorrowed({ ...box.root, env: { ...box.env, ...env } }, findCheckout(checkout)),
  };
}

export const workspace = (range = '*') => ({
  '.gitignore': 'node_modules\n.claude\n',
  'package.json': JSON.stringify({ name: 'app', private: true, workspaces: ['packages/*'] }),
  'packages/lib/package.json': '{"name":"@app/lib","version":"1.0.0"}',
  'packages/lib/index.js': 'module.exports = __dirname;\n',
  'packages/web/package.json': JSON.stringify({
    name: 'web',
    version: '1.0.0',
    dependencies: { '@app/lib': range },
  }),
});
