// Parses mistyped programs. Nothing is evaluated.
"use strict";

const { attempt, mistyper, pick } = require("./provoke.cjs");
const acorn = require("acorn");

const PROGRAMS = [
  "let a = 1, b; const [c, ...d] = e; var {f = 2, ...g} = h",
  "function* f(a, b = c, ...d) { 'use strict'; yield a; return new.target }",
  "async function f(a = b) { for await (x of y) await z }",
  "async (a, {b}, c = d, ...e) => { return a ?? b ?? c }",
  "x: for (let i = 0; i < 9; i++) { y: { continue x } break x }",
  "for (var a in b) ; for (async in c) ; for (let.a in d) ; for (const e of f) ;",
  "switch (a) { case b: break; default: throw c; case d: }",
  "try { a } catch (e) { let f } finally { b }",
  "class A extends B { constructor() { super() } b() { super.c } static d = e }",
  "class A { #a = b; #c; get d() {} set d(e) {} f() { delete this.a; #a in this.#c } }",
  "class A { static { a } static b() {} async *c() {} get e() {} }",
  "import a, {b as c, 'd' as e} from 'm' with {type: 'json', f: 'g'}; import.meta",
  "let a, b; export {a, b as c}; export default b; export * as d from 'm'",
  "a = import('m'); b = new c(d); e?.f(g); h`i${j}k`",
  "a = {b, c: d, __proto__: e, get f() {}, set f(g) {}, async h() {}}",
  "[a, ...b] = c; ({d = e, f: g, ...h} = i); j++; -k * l",
  "with (a) delete b; if (c) function d() {}",
  "a = 0x1f + 1_000 + 0b10 + 1.5e3 + 10n + 017 /* b */",
  "a = '\\u{1f}\\x20\\n' + `\\u0041\\t` + b\\u0061",
  "/(?<a>b)(?<c>d)\\k<a>[a-z]{1,2}(?=e)\\1/u",
  "/\\p{Script=Greek}\\P{L}[\\d\\-a]\\u{61}\\cA/u",
  "/[[a-z]&&[^b]][\\q{c|d}--e][^\\p{L}]/v",
  "/(?i-m:a)+b{2,3}(?<!c)|[0-9]/gi",
];
const TOKENS = ["eval", "arguments", "enum", "prototype", "\n", "@", "||", "**", "08", "__", "ffffff"];

const mistyped = mistyper(PROGRAMS, TOKENS);
for (let round = 0; round < 70_000; round++) {
  /** @type {acorn.Options} */
  const options = { ecmaVersion: pick([2025, 2025, 2025, 2017]), sourceType: pick(["script", "module"]) };
  attempt(() => acorn.parse(mistyped(), options));
}
