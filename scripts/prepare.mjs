// npm runs this after an install in a clone, before a pack, and when installing from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Under --omit=dev there is nothing to build with. Nothing goes to stdout, which `npm pack --json` owns.
if (existsSync('node_modules/esbuild')) {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: ['ignore', 2, 2] });
  if (existsSync('.git') && !process.env.CI) (await import('husky')).default();
} else if (process.env.npm_config_global && !existsSync('dist')) {
  console.error(
    'npm installs no build tools for `--global` with a git URL. Use npx with that URL, or a tarball.',
  );
  process.exitCode = 1;
}
