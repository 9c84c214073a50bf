// What the JavaScript provokers share. Load it before the library.
"use strict";

Error.stackTraceLimit = 12;

// The engine throws these classes too, but only code goes through the global constructor.
const ENGINE_CLASSES = [TypeError, RangeError, ReferenceError, SyntaxError];
const constructed = new WeakSet();
for (const Native of ENGINE_CLASSES) {
  /** @param {unknown[]} parts */
  function Watched(...parts) {
    const error = Reflect.construct(Native, parts, new.target ?? Watched);
    constructed.add(error);
    return error;
  }
  Watched.prototype = Native.prototype;
  Object.assign(globalThis, { [Native.name]: Watched });
}

let state = 1;

/**
 * A seeded whole number from 0 up to, but without, `limit`.
 * @param {number} limit
 */
function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

/**
 * @template T
 * @param {readonly T[]} choices
 */
function pick(choices) {
  return choices[below(choices.length)];
}

/**
 * Returns a function that gives one of the samples with a few tokens mistyped.
 * @param {string[]} samples
 * @param {string[]} extraTokens
 */
function mistyper(samples, extraTokens) {
  const tokenized = samples.map((sample) => sample.match(/\w+|\s+|\.\.\.|[^]/g) ?? []);
  const vocabulary = [...new Set(tokenized.flat()), ...extraTokens];
  return () => {
    const tokens = [...pick(tokenized)];
    for (let edits = 1 + below(2); edits > 0; edits--) {
      const inserted = pick([[], [pick(vocabulary)], [pick(tokens)], [" ", pick(vocabulary), " "]]);
      tokens.splice(below(tokens.length + 1), pick([0, 1, 1, 2]), ...inserted);
    }
    return tokens.join("");
  };
}

const places = new Set();

/** @param {unknown} error */
function record(error) {
  if (!(error instanceof Error)) return;
  if (!constructed.has(error) && ENGINE_CLASSES.some((Native) => error instanceof Native)) return;
  const { name, message, stack = "" } = error;
  const frames = [...stack.matchAll(/^ {4}at (?:.* \()?(.+?):(\d+):\d+\)?$/gm)].map(
    ([, path, line]) => [path, Number(line)],
  );
  const place = String(frames.slice(0, 3));
  if (places.has(place)) return;
  places.add(place);
  console.log(JSON.stringify({ error_class: name, message, trace: stack, frames }));
}

/**
 * Returns what `action` does, or records what it throws.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch (error) {
    record(error);
    return undefined;
  }
}

module.exports = { attempt, below, mistyper, pick, record };
