import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSandbox } from '../../support/sandbox.ts';
import { answer } from '../../support/search.ts';
import { placesIn } from '../../support/serve.ts';

// Every line that ends in `yes` defines `target`, and every other one only mentions it.
const SCRIPT = `target(); // function target() {}
const text = 'class target {}';
/* é😀 */ function target() {} // yes
export const other = 1, target = 2; // yes
class target {} // yes
class A { target() {} } // yes
class B { target = 1; } // yes
exports.target = () => {}; // yes
const table = { target: function () {} }; // yes
function outer(target) { const local = target; }
function inner() { let target = 1; }
import { target } from './x.js';`;

const TYPED = `${SCRIPT}
interface target {} // yes
type target = 1; // yes
enum target {} // yes
enum C { target } // yes
namespace target {} // yes
declare function target(): void; // yes
declare const target: 1; // yes
abstract class D { abstract target(): void; } // yes
interface E { target: 1 } // yes
let typed: target;`;

const SOURCES = {
  'a.js': `${SCRIPT}\nconst view = <target />;`,
  'a.ts': TYPED,
  'a.tsx': `${TYPED}\nconst view = <target />;`.replaceAll('\n', '\r\n'),
  'a.py': `\ufefftarget = 1  # yes
# def target():
async def target(): pass  # yes
class target: pass  # yes
class A:
    target: int = 1  # yes
    def target(self):  # yes
        target = "def target"
type target = int  # yes
print(target)`,
  'a.go': `package main
// func target() {}
func target() {} // yes
func (a A) target() {} // yes
type target struct{} // yes
type B interface { target() } // yes
type C struct { other, target int } // yes
const other, target = 1, 2 // yes
var target = 1 // yes
var (
  target int // yes
)
var value = target
func main() { target() }`,
  'a.rs': `// fn target() {}
pub fn target() {} // yes
struct target; // yes
enum A { target } // yes
trait target {} // yes
trait B { fn target(); } // yes
impl C { fn target(&self) {} } // yes
const target: u8 = 1; // yes
mod target {} // yes
macro_rules! target { () => {} } // yes
fn main() { target(); }`,
};

test('definitions come from a parser, in each language', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', SOURCES);
  for (const [file, source] of Object.entries(SOURCES)) {
    const [definitions, uses] = (await answer(box, main, 'target', { paths: [file] }))
      .split('\nUses:\n')
      .map(placesIn);
    const where = (isDefinition: boolean) =>
      source
        .split(/\r?\n/)
        .flatMap((line, index) =>
          line.includes('target') && line.endsWith('yes') === isDefinition ? `${file}:${index + 1}` : [],
        );
    assert.deepEqual({ definitions, uses }, { definitions: where(true), uses: where(false) });
  }
});

test('a definition comes first behind thousands of uses, and follows an edit', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { 'a.js': 'target();\n'.repeat(5000), 'z.js': 'function target() {}\n' });
  assert.deepEqual(placesIn(await answer(box, main, 'target', { limit: 2 })), ['z.js:1', 'a.js:1']);
  box.write('app/z.js', 'return   target() ;;\n');
  assert.match(await answer(box, main, 'target'), /^0 definitions and 5001 uses/);
});

test('a source too large to parse is still searched, and the answer says so', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { 'big.js': `function target() {}${' '.repeat(2 ** 20)}` });
  assert.match(await answer(box, main, 'target'), /Uses:\nbig.js:1: .*\nNot parsed: 1 source file/);
});
