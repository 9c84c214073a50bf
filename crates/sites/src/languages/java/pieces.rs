//! Parses a skeleton piece by piece, and each distinct piece only once.
//!
//! A piece is a statement, a member or an argument, with its own blocks and argument lists emptied.
//! Without their names, most pieces of a code base are the same few thousand. The tree is that of a
//! whole parse, without the commas at which lists are cut.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::skeleton::Skeleton;
use crate::form::Span;
use crate::syntax::{Entry, Grammar, MAX_DEPTH, Syntax};

/// A thread forgets its pieces when they have this many nodes.
const MOST_KEPT_NODES: usize = 1 << 20;

/// How to parse what stands between the brackets of one kind of node.
struct Bracket {
    kind: &'static str,
    /// Code in which a piece means what it does there.
    wrapper: (&'static str, &'static str),
    cut: Cut,
}

#[derive(Clone, Copy, PartialEq)]
enum Cut {
    Never,
    AtCommas,
    AfterStatements,
}

const FILE: Bracket = Bracket { kind: "program", wrapper: ("", ""), cut: Cut::Never };

#[rustfmt::skip]
const BRACKETS: [Bracket; 10] = [
    Bracket { kind: "argument_list", wrapper: ("x(", ");"), cut: Cut::AtCommas },
    Bracket { kind: "block", wrapper: ("{", "}"), cut: Cut::AfterStatements },
    Bracket { kind: "formal_parameters", wrapper: ("void x(", "){}"), cut: Cut::AtCommas },
    Bracket { kind: "class_body", wrapper: ("class x{", "}"), cut: Cut::AfterStatements },
    Bracket { kind: "constructor_body", wrapper: ("class x{x(){", "}}"), cut: Cut::AfterStatements },
    Bracket { kind: "interface_body", wrapper: ("interface x{", "}"), cut: Cut::AfterStatements },
    Bracket { kind: "array_initializer", wrapper: ("x x={", "};"), cut: Cut::AtCommas },
    Bracket { kind: "switch_block", wrapper: ("switch(x){", "}"), cut: Cut::Never },
    Bracket { kind: "enum_body", wrapper: ("enum x{", "}"), cut: Cut::Never },
    Bracket { kind: "annotation_type_body", wrapper: ("@interface x{", "}"), cut: Cut::Never },
];

/// The nodes of each piece that was parsed, by its code in its wrapper.
#[derive(Default)]
struct Known {
    pieces: FxHashMap<Box<[u8]>, Rc<[Entry]>>,
    nodes: usize,
}

/// Gives nothing if a piece has a syntax error, which the grammar mends better from the text, nor
/// for rare syntax and deep nesting.
pub(super) fn parse<'t>(grammar: &'static Grammar, text: &'t str) -> Option<Syntax<'t>> {
    thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
    let skeleton = Skeleton::of(text);
    let entries = KNOWN.with_borrow_mut(|known| {
        if known.nodes > MOST_KEPT_NODES {
            *known = Known::default();
        }
        let mut tree = Tree {
            grammar,
            skeleton: &skeleton,
            closers: closers(&skeleton.code)?,
            known,
            entries: Vec::with_capacity(skeleton.code.len()),
            wrapped: Vec::new(),
            places: Vec::new(),
        };
        tree.add_pieces(&FILE, 0..skeleton.code.len(), 0)?;
        Some(tree.entries).filter(|entries| !entries.is_empty())
    })?;
    Some(Syntax::of_entries(grammar, text, entries, skeleton.comments))
}

/// At each opening bracket, the place of the one that closes it.
fn closers(code: &[u8]) -> Option<Vec<u32>> {
    let (mut closers, mut open) = (vec![0; code.len()], Vec::new());
    for (at, byte) in code.iter().enumerate() {
        match byte {
            b'(' | b'{' => open.push(at),
            b')' | b'}' => closers[open.pop()?] = at as u32,
            _ => {}
        }
    }
    open.is_empty().then_some(closers)
}

struct Tree<'a> {
    grammar: &'static Grammar,
    skeleton: &'a Skeleton,
    closers: Vec<u32>,
    known: &'a mut Known,
    entries: Vec<Entry>,
    /// The piece that was last cut, in its wrapper.
    wrapped: Vec<u8>,
    /// For each byte of the pieces under way, outermost first, its place in the skeleton.
    places: Vec<u32>,
}

impl Tree<'_> {
    /// `depth` is at least the number of nodes around the range.
    fn add_pieces(
        &mut self,
        bracket: &Bracket,
        mut range: Range<usize>,
        depth: usize,
    ) -> Option<()> {
        while !range.is_empty() {
            let first = self.places.len();
            range.start = self.cut(bracket, range.clone());
            let nodes = self.nodes(bracket)?;
            let depth = Some(depth + nodes.len()).filter(|&depth| depth <= MAX_DEPTH)?;
            self.add_nodes(&nodes, 0..nodes.len(), first, depth)?;
            self.places.truncate(first);
        }
        Some(())
    }

    /// Takes the first piece of the range, and says where the next starts. Cutting too seldom does
    /// no harm, so it cuts only where it is sure.
    fn cut(&mut self, bracket: &Bracket, Range { start: mut at, end }: Range<usize>) -> usize {
        let code = &self.skeleton.code[..end];
        self.wrapped.clear();
        self.wrapped.extend(bracket.wrapper.0.bytes());
        let (mut parentheses, mut may_be_generic) = (0, false);
        while let Some(&byte) = code.get(at) {
            let is_outside = parentheses == 0;
            if byte == b',' && bracket.cut == Cut::AtCommas && is_outside && !may_be_generic {
                at += 1;
                break;
            }
            self.wrapped.push(byte);
            self.places.push(at as u32);
            let is_emptied = byte == b'{' || (byte == b'(' && code[..at].ends_with(b"x"));
            at = if is_emptied { self.closers[at] as usize } else { at + 1 };
            let may_end = bracket.cut == Cut::AfterStatements && is_outside;
            match byte {
                b'(' => parentheses += 1,
                b')' => parentheses -= 1,
                b'<' => may_be_generic = true,
                b';' | b'}' if may_end && starts_statement(&code[at..]) => break,
                _ => {}
            }
        }
        self.wrapped.extend(bracket.wrapper.1.bytes());
        at
    }

    /// The nodes of the piece that was last cut, with spans counted from its start.
    fn nodes(&mut self, Bracket { wrapper, .. }: &Bracket) -> Option<Rc<[Entry]>> {
        if let Some(nodes) = self.known.pieces.get(&self.wrapped[..]) {
            return Some(nodes.clone());
        }
        let (start, end) = (wrapper.0.len(), self.wrapped.len() - wrapper.1.len());
        let all = self.grammar.entries_if_sound(&self.wrapped)?;
        let is_inside = |entry: &Entry| Span::new(start, end).contains(entry.span);
        let first = all.iter().position(is_inside)?;
        let own = all[first..].iter().take_while(|entry| is_inside(entry)).map(|entry| Entry {
            span: Span::new(entry.span.start() - start, entry.span.end() - start),
            after: entry.after - first as u32,
            ..*entry
        });
        let nodes: Rc<[Entry]> = own.collect();
        self.known.nodes += nodes.len();
        self.known.pieces.insert(self.wrapped[..].into(), nodes.clone());
        Some(nodes)
    }

    /// Adds some siblings among a piece's nodes, whose places start at `first`.
    fn add_nodes(
        &mut self,
        nodes: &[Entry],
        mut siblings: Range<usize>,
        first: usize,
        depth: usize,
    ) -> Option<()> {
        while let Some(at) = siblings.next() {
            let (node, index) = (nodes[at], self.entries.len());
            let place = |byte: usize| self.places.get(first + byte).map(|&place| place as usize);
            let (start, last) =
                (place(node.span.start())?, place(node.span.end().checked_sub(1)?)?);
            let span = self.skeleton.origin(start).to(self.skeleton.origin(last));
            self.entries.push(Entry { span, after: index as u32 + 1, ..node });
            siblings.start = node.after as usize;
            if siblings.start == at + 1 {
                continue;
            }
            let is_emptied = node.span.end() == node.span.start() + 2
                && self.closers[start] as usize == last
                && last > start + 1;
            if is_emptied {
                let kind = self.grammar.kind(node.kind);
                let bracket = BRACKETS.iter().find(|bracket| bracket.kind == kind)?;
                self.add_nodes(nodes, at + 1..at + 2, first, depth)?;
                self.add_pieces(bracket, start + 1..last, depth)?;
                self.add_nodes(nodes, at + 2..siblings.start, first, depth)?;
            } else {
                self.add_nodes(nodes, at + 1..siblings.start, first, depth)?;
            }
            self.entries[index].after = self.entries.len() as u32;
        }
        Some(())
    }
}

/// Whether the code after a `;` or a `}` cannot belong to the statement before it.
fn starts_statement(code: &[u8]) -> bool {
    let goes_on = ["else", "catch", "finally", "while", "instanceof"];
    code.first().is_some_and(u8::is_ascii_alphabetic)
        && !goes_on.iter().any(|word| code.starts_with(word.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::super::RULES;
    use super::*;

    fn in_pieces(text: &str) -> Option<String> {
        parse(RULES.grammar(), text).map(|syntax| syntax.outline())
    }

    #[test]
    fn pieces_give_the_tree_of_the_whole() {
        let text = "class Kiln extends Oven {
            int[] heats = {1, low(2, 3), 4};
            Kiln(int shelves, Pot... pots) { super(shelves, pots); this.cold = true; }
            static { warm(); }
            void fire(Pot pot, int heat) {
                if (heat > 9) crack(pot); else if (cold) { wait(1); } else { glaze(pot, heat); }
                do cool(); while (hot(pot));
                for (int i = 0, j = 1; i < j; i++) load(a < b, c > d, (e, f) -> { stack(e, f); });
                try { unload(); } catch (Crack c) { sweep(c); } finally { shut(); }
                while (open) { vent(); }
                switch (pot.size()) { case 1: { skip(1); break; } default: keep(pot); }
                int cone = switch (heat) { case 1 -> read(1); default -> { yield 2; } };
                sure = new Gauge(1) { int read() { return 1; } } instanceof Gauge;
                new Gauge() { int n; }.read(heat);
            }
            enum Cone { LOW(1, 2) { int n() { return 3; } }, HIGH; Cone() {} }
            interface Gauge { int read(int at); int MOST = 1; }
            @interface Glaze { int coats() default 1; }
            record Shelf(int row, int width) { Shelf { check(row); } }
        }";
        let whole = Syntax::new(RULES.grammar(), text, text.as_bytes(), 0).unwrap().outline();
        // The second time, every piece is known.
        for _ in 0..2 {
            assert_eq!(in_pieces(text).as_deref().map(str::trim), Some(whole.trim()));
        }
    }

    #[test]
    fn broken_and_rare_code_is_left_to_the_whole_parse() {
        let deep = format!("class A {{ int a = {}{}; }}", "f(".repeat(3000), ")".repeat(3000));
        let texts =
            ["", "class A { void f() { a b c; } }", "class A { f(}) }", "module a { uses B; }"];
        let thread = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
        let all = move || texts.into_iter().chain([&*deep]).map(in_pieces).collect::<Vec<_>>();
        assert_eq!(thread.spawn(all).unwrap().join().unwrap(), [const { None }; 5]);
    }
}
