import './set-up.mjs';

// npm runs scripts in the package's folder, but the user's paths are relative to where they typed them.
process.chdir(process.env.INIT_CWD ?? '.');
await import(new URL('../dist/lib/cli.js', import.meta.url).href);
