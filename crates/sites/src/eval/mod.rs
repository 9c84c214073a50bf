//! The one engine: walks a file's shared form, evaluating what it can, and notes each site.
//!
//! The walk knows nothing of any caller, so both sides of every branch are taken. When a call is
//! given text, the walk follows it into the callee with those arguments. If the text turns up in an
//! error there, the call is a site. That is all there is to learning a project's helpers.

mod calls;
mod codes;
mod construct;
mod conventions;
mod decide;
mod describe;
mod dialect;
mod effort;
mod expressions;
mod flow;
mod force;
mod format;
mod functions;
mod guard;
mod inline;
mod locals;
mod logging;
mod message;
mod ops;
mod quote;
mod raise;
mod replies;
mod report;
mod resolve;
mod rows;
mod text;
mod value;
mod variables;

pub(crate) use dialect::Dialect;
pub(crate) use format::NamedPlaceholders;
pub(crate) use quote::{quote, stretches};
pub(crate) use rows::{Op, Raise, Row, SHARED_ROWS, Test};
use rustc_hash::FxHashMap;
use throwsite_model::Site;

use self::effort::Effort;
use self::guard::Guard;
use self::locals::Locals;
use self::raise::Found;
use self::value::{Place, Scope, Value};
use crate::Options;
use crate::form::{Function, Span, Variable};
use crate::languages::Rules;
use crate::symbols::{FileId, Symbols};

/// Gives nothing for a file that takes too much effort.
pub(crate) fn sites<'a>(
    symbols: &'a Symbols<'a>,
    file: FileId,
    options: &'a Options,
) -> Option<Vec<Site>> {
    let source = &symbols.sources[file];
    if source.rules.is_none() {
        return Some(Vec::new());
    }
    let mut walker = Walker {
        symbols,
        options,
        frame: Frame::new(Scope { file, owner: None, in_function: false }),
        entered: Vec::new(),
        steps_left: 0,
        effort: Effort::for_file(source.text),
        classes: Vec::new(),
        variables: FxHashMap::default(),
        found: Vec::new(),
    };
    walker.eval(&source.unit.body);
    let sites = walker.report();
    (!walker.effort.is_spent()).then_some(sites)
}

struct Walker<'a> {
    symbols: &'a Symbols<'a>,
    options: &'a Options,
    frame: Frame<'a>,
    /// The functions and initializers that the walk has stepped into from the file's own code.
    entered: Vec<Place>,
    /// How many more expressions those may evaluate.
    steps_left: u32,
    effort: Effort,
    /// The classes around the file's own code, outermost first.
    classes: Vec<&'a str>,
    /// The values of the fields and globals met so far.
    variables: FxHashMap<*const Variable, Value<'a>>,
    found: Vec<Found<'a>>,
}

/// The state of walking one function.
struct Frame<'a> {
    scope: Scope<'a>,
    /// The nearest named function.
    function: Option<&'a Function>,
    locals: Locals<'a>,
    /// The variables that a declaration in an open block hides, with their values.
    hidden: Vec<(&'a str, Value<'a>)>,
    guards: Vec<Guard<'a>>,
    /// Where the guards of this function start: those of an outer one no longer hold.
    guards_from: usize,
    /// For a followed call, the expression that each parameter was given.
    arguments: Vec<(&'a str, Place)>,
    /// What it returns, each with its object at that moment.
    exits: Vec<(Value<'a>, Option<Value<'a>>)>,
    /// Whether this path has returned or thrown.
    has_left: bool,
    /// Whether this is the file's own code, or a macro that it expands.
    is_expanded: bool,
}

impl<'a> Frame<'a> {
    fn new(scope: Scope<'a>) -> Frame<'a> {
        Frame {
            scope,
            function: None,
            locals: Locals::default(),
            hidden: Vec::new(),
            guards: Vec::new(),
            guards_from: 0,
            arguments: Vec::new(),
            exits: Vec::new(),
            has_left: false,
            is_expanded: true,
        }
    }
}

impl Walker<'_> {
    /// Zero in the file's own code.
    fn depth(&self) -> usize {
        self.entered.len()
    }

    fn rules(&self) -> &'static Rules {
        self.rules_of(self.frame.scope.file)
    }

    fn rules_of(&self, file: FileId) -> &'static Rules {
        self.symbols.sources[file].rules.expect("only source files declare anything")
    }

    fn place(&self, span: Span) -> Place {
        Place { file: self.frame.scope.file, span }
    }
}
