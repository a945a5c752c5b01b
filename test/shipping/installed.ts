// The offline half of scripts/check-git-install.ts. Arguments: npm's cache folder, then the words that start rootbound.
import { createSandbox } from '../support/sandbox.ts';
import { initProxyAndCarry } from './story.ts';

const [cache, ...words] = process.argv.slice(2);
const box = createSandbox();
try {
  await initProxyAndCarry(box, words, { npm_config_cache: cache });
} finally {
  box.remove();
}
