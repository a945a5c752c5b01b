export { bindTo, boundCheckout, boundWorktree, endBinding } from '../guard/binding.ts';
