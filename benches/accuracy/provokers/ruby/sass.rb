# frozen_string_literal: true

# Compiles mistyped style sheets in memory, and calls the built-in functions with junk.

require 'json'
require 'set'
require 'sass'

SHEETS = [
  '$a: 1px !default; b { c: $a + 2px; &-d:not(.e) > f { g: { h: i } } }',
  '@mixin a($b, $c: 1, $d...) { e: $b; @content; } f { @include a(1, $c: 2) { g: h } }',
  '@function a($b) { @if $b < 1 { @return 1 } @else { @return 2 } } c { d: a(3) }',
  '@each $a, $b in (c: 1, d: 2) { .#{$a} { e: $b } } @for $f from 1 through 3 { g { h: $f } }',
  '%a { b: c } @media screen and (d: 1px) { e { @extend %f !optional; } } g { @extend %a; }',
  '@charset "utf-8"; @supports (a: b) { c[d="e"] { @at-root f { g: #123 * 2 } } } /* h */',
  '@keyframes a { 10% { b: c } } d { --e: { f }; g: url(h) 1e3 U+26; }'
].freeze
INDENTED = [
  "$a: 1\n=b($c)\n  d: $c\ne\n  +b(2)\n  f:\n    g: h\n",
  "@if 1 == 2\n  a\n    :b c\n@else\n  d,\n  e\n    @extend a\n",
  "@for $a from 1 to 3\n  b\n    c: $a\n@each $d in e\n  /* f\n    g\n@function h($i)\n  @return $i\n"
].freeze
VALUES = [
  '1', '-3', '1.5', '300', '2px', '50%', '1em', 'plum', '"a > b"', '"&"', '">"', '""', 'red', '#123', 'null',
  'true', '()', '(1 2)', '(a: 1)', '(1: 2)...', '$plum: 1', '$red: 999', '$hue: 1'
].freeze

RANDOM = Random.new(1)
PLACES = Set.new

def pick(choices) = choices.sample(random: RANDOM)

def tokens(text) = text.scan(/[@$]?\w+|./m)

def mistype(text, vocabulary)
  parts = tokens(text)
  RANDOM.rand(1..2).times do
    parts[RANDOM.rand(parts.size), pick([0, 1, 1, 2])] = pick([[], [pick(vocabulary)], [pick(parts)]])
  end
  parts.join
end

# The interpreter raises errors too, on lines that say no such thing.
def raised_by_code?(frame) = File.readlines(frame.path)[frame.lineno - 1].match?(/\braise\b/)

def record(error)
  stack = error.backtrace_locations
  return unless stack && PLACES.add?(stack.first(3).map(&:to_s)) && raised_by_code?(stack.first)

  puts JSON.generate(error_class: error.class.name, message: error.message,
                     trace: error.full_message(highlight: false, order: :top),
                     frames: stack.map { |frame| [frame.path, frame.lineno] })
end

def compile(text, syntax)
  Sass::Engine.new(text, syntax:, cache: false, quiet: true).render
rescue StandardError => e
  [e, e.cause].compact.each { |error| record(error) }
rescue SystemStackError
  nil
end

{ scss: SHEETS, sass: INDENTED }.each do |syntax, samples|
  vocabulary = samples.flat_map { |sample| tokens(sample) }.uniq + ["\t", '\\', '%', '@error', '@debug']
  3000.times { compile(mistype(pick(samples), vocabulary), syntax) }
end

(Sass::Script::Functions.public_instance_methods(false).sort - %i[random unique_id]).each do |name|
  30.times do
    arguments = Array.new(RANDOM.rand(1..3)) { pick(VALUES) }
    compile("a { b: #{name}(#{arguments.join(', ')}) }", :scss)
  end
end
