// Builds mistyped schemas, runs mistyped queries in memory, and calls the API with junk.
"use strict";

const { attempt, below, mistyper, pick, record } = require("./provoke.cjs");
const graphql = require("graphql");
const { validateSDL } = require("graphql/validation/validate");

const SCHEMA = `
  schema { query: Query subscription: Feed }
  directive @ripe(days: Int! = 1) on FIELD | OBJECT
  scalar Day
  enum Kind { PLUM FIG }
  interface Named { name(short: Boolean): String }
  type Fruit implements Named @ripe { name(short: Boolean): String kind: Kind! weight: Float id: ID }
  type Box { size: Int! @deprecated(reason: "x") items: [Fruit] }
  union Item = Fruit | Box
  input Filter { kind: Kind! limit: Int next: Filter }
  input Key @oneOf { id: ID name: String }
  type Feed { picked: Fruit day: Day }
  type Query { fruit(key: Key, weight: Float): Fruit find(by: Filter!): [Item] named: Named box: Box }
  extend enum Kind { PEAR }
  extend type Box { label: String }
`;
const QUERIES = [
  "query A($by: Filter!, $s: Boolean = true) { find(by: $by) { ... on Fruit { name(short: $s) } } }",
  'query B { fruit(key: {id: "a\\u0041\\n"}, weight: 1.5e2) { ...F id } } fragment F on Fruit { kind weight }',
  "query C($k: Key, $n: Int) { fruit(key: $k) @ripe(days: $n) { id } box { size items { name } } }",
  'query D { find(by: {kind: PLUM, limit: 10}) @skip(if: false) { __typename } named { a: name } } # """',
  "subscription E { picked { name } } query F { box { size } }",
];
const JUNK = [
  ...[undefined, null, true, 1.5, 2 ** 40, NaN, "", "plum", "Box", "9 lives", "__plum", [], [null], ["plum"]],
  ...[{}, { plum: 1 }, { kind: "FIG" }, { id: 1, name: "a" }, { id: null }, { __typename: "Kind" }, () => 1],
];
const CONFIG_KEYS = [
  ...["fields", "values", "types", "interfaces", "args", "locations", "directives", "query", "resolve"],
  ...["resolveType", "isTypeOf", "serialize", "parseValue", "specifiedByURL", "__schema", "kind"],
];

const schema = graphql.buildSchema(SCHEMA);
const known = [schema, ...Object.values(schema.getTypeMap()), graphql.parse(QUERIES[0])];

/**
 * @param {number} depth
 * @returns {object}
 */
function config(depth) {
  const value = () => (depth > 0 && below(2) ? { plum: config(depth - 1) } : pick(JUNK));
  return { name: "Plum", [pick(CONFIG_KEYS)]: value(), [pick(CONFIG_KEYS)]: value() };
}

function argument() {
  return pick([pick(JUNK), pick(known), config(1)]);
}

/**
 * Validation returns its errors, and execution wraps those that it catches.
 * @param {readonly graphql.GraphQLError[] | undefined} errors
 */
function recordAll(errors) {
  for (const error of errors ?? []) record(error.originalError ?? error);
}

const mistypedSchema = mistyper([SCHEMA], ["__plum", "null", "true"]);
for (let round = 0; round < 12_000; round++) {
  const document = attempt(() => graphql.parse(mistypedSchema()));
  if (!document) continue;
  attempt(() => recordAll(validateSDL(document)));
  attempt(() => recordAll(graphql.validateSchema(graphql.buildASTSchema(document, { assumeValidSDL: true }))));
}

const mistypedQuery = mistyper(QUERIES, ["null", "mutation", "Kind", "Box", "007", "'", "99999999999", "\n"]);
for (let round = 0; round < 20_000; round++) {
  const document = attempt(() => graphql.parse(mistypedQuery()));
  if (!document) continue;
  attempt(() => recordAll(graphql.validate(schema, document)));
  const variableValues = { by: pick(JUNK), k: pick(JUNK), n: pick([1, pick(JUNK)]) };
  const fieldResolver = () => pick([pick(JUNK), {}, [{}]]);
  attempt(() => recordAll(graphql.executeSync({ schema, document, variableValues, fieldResolver }).errors));
}

for (const [name, target] of Object.entries(graphql)) {
  if (typeof target !== "function" || /^(graphql|subscribe|createSourceEventStream)$/.test(name)) continue;
  const isClass = /^[A-Z]/.test(name) && !name.endsWith("Rule");
  for (let round = 0; round < (isClass ? 2000 : 100); round++) {
    const parts = [argument(), argument(), argument()];
    attempt(() => (isClass ? Reflect.construct(target, parts).toConfig?.() : Reflect.apply(target, null, parts)));
  }
}
