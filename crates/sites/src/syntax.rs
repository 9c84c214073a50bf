//! Parses text with tree-sitter and flattens the tree, so that reading it again costs little.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::ParseError;
use crate::form::Span;

/// Deeper nesting than this is refused, since everything after parsing recurses.
pub(crate) const MAX_DEPTH: usize = 10_000;

/// tree-sitter reports progress about every hundred steps, and sound code takes fewer than five
/// steps a byte. Counting steps rather than time gives the same result on every machine.
const BYTES_PER_REPORT: usize = 2;

/// A scanner may read far ahead and start again at each token, which takes no steps. So the text is
/// handed out in chunks, and those are counted too: enough to read it 64 times, and 400 MB more.
const CHUNK_BYTES: usize = 4096;
const BYTES_PER_CHUNK_READ: usize = CHUNK_BYTES / 64;
const SPARE_READS: usize = 100_000;

/// A tree-sitter grammar with its names at hand.
pub(crate) struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<Box<str>>,
    is_named: Vec<bool>,
    is_comment: Vec<bool>,
    is_leaf: Vec<bool>,
    fields: Vec<Box<str>>,
}

impl Grammar {
    pub(crate) fn new(language: tree_sitter::Language, leaves: &[&str]) -> Grammar {
        let ids = 0..language.node_kind_count() as u16;
        let kind = |id| language.node_kind_for_id(id).unwrap_or_default().into();
        let field = |id| language.field_name_for_id(id).unwrap_or_default().into();
        let kinds: Vec<Box<str>> = ids.clone().map(kind).collect();
        Grammar {
            // A heredoc's text stands wherever its line ends, and is no child of the node there.
            is_named: ids
                .map(|id| {
                    language.node_kind_is_named(id) && &*kinds[usize::from(id)] != "heredoc_body"
                })
                .collect(),
            is_comment: kinds.iter().map(|kind| kind.ends_with("comment")).collect(),
            is_leaf: kinds.iter().map(|kind| leaves.contains(&&**kind)).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
            kinds,
            language,
        }
    }

    pub(crate) fn parse(&self, text: &[u8]) -> Result<Tree, ParseError> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        let mut reports_left = text.len() / BYTES_PER_REPORT + 1000;
        let mut on_progress = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        PARSER.with_borrow_mut(|parser| {
            // This also clears what an abandoned parse left behind.
            parser.set_language(&self.language).expect("the grammars match the runtime");
            let options = ParseOptions::new().progress_callback(&mut on_progress);
            let mut reads_left = text.len() / BYTES_PER_CHUNK_READ + SPARE_READS;
            let mut read = |at: usize, _| {
                reads_left = reads_left.saturating_sub(1);
                let rest = text.get(at..).filter(|_| reads_left > 0).unwrap_or_default();
                &rest[..rest.len().min(CHUNK_BYTES)]
            };
            let tree = parser.parse_with_options(&mut read, None, Some(options));
            tree.filter(|_| reads_left > 0).ok_or(ParseError::TooTangled)
        })
    }

    pub(crate) fn kind(&self, id: u16) -> &str {
        self.kinds.get(usize::from(id)).map_or("ERROR", |kind| kind)
    }

    /// The nodes of code that has no syntax error.
    pub(crate) fn entries_if_sound(&self, code: &[u8]) -> Option<Vec<Entry>> {
        let tree = self.parse(code).ok().filter(|tree| !tree.root_node().has_error())?;
        Some(self.flatten(&tree, |at| at).ok()?.0)
    }

    /// The nodes, and apart from them the comments. `shift` maps the tree's offsets to the text's.
    fn flatten(
        &self,
        tree: &Tree,
        shift: impl Fn(usize) -> usize,
    ) -> Result<(Vec<Entry>, Vec<Span>), ParseError> {
        let mut entries = Vec::with_capacity(tree.root_node().descendant_count());
        let mut comments = Vec::new();
        let mut open = Vec::new();
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            let kind = node.kind_id();
            let span = Span::new(shift(node.start_byte()), shift(node.end_byte()));
            if self.is_comment.get(usize::from(kind)) == Some(&true) {
                comments.push(span);
            } else {
                let field = cursor.field_id().map_or(0, |id| id.get());
                entries.push(Entry { kind, field, span, after: entries.len() as u32 + 1 });
                let is_leaf = self.is_leaf.get(usize::from(kind)) == Some(&true);
                if !is_leaf && node.child_count() > 0 && cursor.goto_first_child() {
                    open.push(entries.len() - 1);
                    if open.len() > MAX_DEPTH {
                        return Err(ParseError::TooDeep);
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return Ok((entries, comments)) };
                entries[parent].after = entries.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}

/// A node in a flat list.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub kind: u16,
    pub field: u16,
    pub span: Span,
    /// The index after its last descendant.
    pub after: u32,
}

/// A syntax tree in document order, without its comments.
pub(crate) struct Syntax<'t> {
    grammar: &'static Grammar,
    text: &'t str,
    entries: Vec<Entry>,
    pub comments: Vec<Span>,
}

impl<'t> Syntax<'t> {
    /// Parses `parsed`, whose byte at `n` stands for that of `text` at `n + offset`. The two
    /// differ where a language hides from the grammar what it could not read.
    pub(crate) fn new(
        grammar: &'static Grammar,
        text: &'t str,
        parsed: &[u8],
        offset: isize,
    ) -> Result<Syntax<'t>, ParseError> {
        let shift = |at: usize| at.saturating_add_signed(offset).min(text.len());
        let (entries, comments) = grammar.flatten(&grammar.parse(parsed)?, shift)?;
        Ok(Syntax { grammar, text, entries, comments })
    }

    pub(crate) fn of_entries(
        grammar: &'static Grammar,
        text: &'t str,
        entries: Vec<Entry>,
        comments: Vec<Span>,
    ) -> Syntax<'t> {
        Syntax { grammar, text, entries, comments }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    /// The named nodes, one a line, with their fields.
    pub(crate) fn outline(&self) -> String {
        let mut outline = String::new();
        let mut pending = vec![(self.root(), 0)];
        while let Some((node, depth)) = pending.pop() {
            let children: Vec<_> = node.children().map(|child| (child, depth + 1)).collect();
            let colon = if node.role().is_empty() { "" } else { ": " };
            let _ = write!(outline, "{:depth$}{}{colon}{}", "", node.role(), node.kind());
            if children.is_empty() {
                let _ = write!(outline, " {:?}", node.text());
            }
            outline.push('\n');
            pending.extend(children.into_iter().rev());
        }
        outline
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'s> {
    syntax: &'s Syntax<'s>,
    index: u32,
}

impl<'s> Node<'s> {
    fn entry(self) -> &'s Entry {
        &self.syntax.entries[self.index as usize]
    }

    pub(crate) fn kind(self) -> &'static str {
        self.syntax.grammar.kind(self.entry().kind)
    }

    /// The field of its parent that it fills, if any.
    pub(crate) fn role(self) -> &'static str {
        &self.syntax.grammar.fields[usize::from(self.entry().field)]
    }

    pub(crate) fn span(self) -> Span {
        self.entry().span
    }

    pub(crate) fn text(self) -> &'s str {
        self.span().of(self.syntax.text)
    }

    pub(crate) fn is_named(self) -> bool {
        self.syntax.grammar.is_named.get(usize::from(self.entry().kind)) != Some(&false)
    }

    /// Its children, keywords and punctuation too.
    pub(crate) fn tokens(self) -> impl Iterator<Item = Node<'s>> + Clone {
        let within = move |index| (index < self.entry().after).then_some(Node { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    /// Its named children.
    pub(crate) fn children(self) -> impl Iterator<Item = Node<'s>> + Clone {
        self.tokens().filter(|child| child.is_named())
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Node<'s>> {
        (self.index + 1..self.entry().after).map(move |index| Node { index, ..self })
    }

    /// The nodes that start after it.
    pub(crate) fn following(self) -> impl Iterator<Item = Node<'s>> {
        (self.entry().after..self.syntax.entries.len() as u32)
            .map(move |index| Node { index, ..self })
    }

    pub(crate) fn first(self) -> Option<Node<'s>> {
        self.children().next()
    }

    pub(crate) fn last(self) -> Option<Node<'s>> {
        self.children().last()
    }

    pub(crate) fn field(self, name: &str) -> Option<Node<'s>> {
        self.tokens().find(|child| child.role() == name)
    }

    pub(crate) fn fields(self, name: &'s str) -> impl Iterator<Item = Node<'s>> {
        self.children().filter(move |child| child.role() == name)
    }

    /// The first of these fields that it has.
    pub(crate) fn any_field(self, names: &[&str]) -> Option<Node<'s>> {
        names.iter().find_map(|name| self.field(name))
    }

    /// Its first child of this kind, named or not.
    pub(crate) fn child(self, kind: &str) -> Option<Node<'s>> {
        self.tokens().find(|child| child.kind() == kind)
    }

    pub(crate) fn children_of(self, kind: &'s str) -> impl Iterator<Item = Node<'s>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub(crate) fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }

    /// The first named child that follows a token of this kind.
    pub(crate) fn after(self, kind: &str) -> Option<Node<'s>> {
        self.tokens()
            .skip_while(|child| child.kind() != kind)
            .skip(1)
            .find(|child| child.is_named())
    }

    /// The text of a field, or nothing.
    pub(crate) fn text_of(self, field: &str) -> &'s str {
        self.field(field).map_or("", Node::text)
    }

    /// From its start up to one of its parts, as the header of a loop reaches up to the body.
    pub(crate) fn before(self, part: Option<Node<'_>>) -> Span {
        Span::new(self.span().start(), part.map_or(self.span().end(), |part| part.span().start()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scanner_that_reads_the_same_text_over_and_over_is_stopped() {
        let grammar = Grammar::new(tree_sitter_python::LANGUAGE.into(), &[]);
        let comments = format!("# {}\n", "old ".repeat(100)).repeat(2000);
        let code = format!("def f():\n    x = 1\n{comments}    y = 2\n");
        assert!(matches!(grammar.parse(code.as_bytes()), Err(ParseError::TooTangled)));
    }
}
