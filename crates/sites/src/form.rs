//! The small shared form that every language maps its syntax to.

use serde::{Deserialize, Serialize};

pub(crate) type Name = Box<str>;

/// What one file says, in the shared form. It depends on nothing but that file's path and text,
/// so it can be stored and used again while the file is unchanged.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unit {
    pub(crate) body: Expr,
    pub(crate) functions: Vec<Function>,
    pub(crate) classes: Vec<Class>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) imports: Vec<Import>,
    /// In order, so that they can be dropped from quoted source.
    pub(crate) comments: Vec<Span>,
    /// The keys and texts of a message catalog.
    pub(crate) messages: Vec<(Name, Name)>,
    /// For compiled code, the first and last real line of each line of its text.
    pub(crate) lines: Vec<(u32, u32)>,
}

impl Unit {
    pub(crate) fn is_compiled(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a unit holds only plain data")
    }

    /// Reads what `to_bytes` wrote under the same [`crate::VERSION`].
    pub fn from_bytes(bytes: &[u8]) -> Option<Unit> {
        postcard::from_bytes(bytes).ok()
    }
}

/// A range of bytes in a file's text. The length is kept rather than the end: it stores smaller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, len: end.saturating_sub(start) as u32 }
    }

    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    pub(crate) fn end(self) -> usize {
        (self.start + self.len) as usize
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span::new(self.start(), last.end())
    }

    pub(crate) fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }

    pub(crate) fn of(self, text: &str) -> &str {
        text.get(self.start()..self.end()).unwrap_or_default()
    }
}

/// An expression or a statement: many languages make no difference between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// A value that we don't model, with no site in it.
    #[default]
    Unknown,
    /// A value that we don't model, whose operands may hold sites.
    Opaque(Box<[Expr]>),
    Literal(Name),
    Number,
    Bool(bool),
    Null,
    /// Literals and placeholders.
    Interpolation(Box<[Expr]>),
    /// A value inside an interpolation. It is not `verbatim` if it is quoted or converted.
    Placeholder {
        value: Box<Expr>,
        verbatim: bool,
    },
    Concat(Vec<Expr>),
    List(Box<[Expr]>),
    Map(Box<[(Expr, Expr)]>),
    Name(Name),
    This,
    Super,
    Member(Box<Expr>, Name),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Assign(Box<Assign>),
    /// Its value is its last expression's.
    Block(Box<[Expr]>),
    /// The test, then each branch.
    If(Box<[Expr; 3]>),
    Switch(Box<Switch>),
    Loop(Box<Loop>),
    Try(Box<Try>),
    Throw(Box<Expr>),
    Return(Box<Expr>),
    /// `break`, `continue` or `goto`.
    Leave,
    /// Where a `goto` can arrive.
    Label,
    /// Where an entry of the unit's tables stands.
    Function(u32),
    Class(u32),
    Variable(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Operator {
    And,
    /// Gives the first value that is true.
    Or,
    /// `??`: gives the first value that is not null.
    Coalesce,
    Equal,
    NotEqual,
    /// `%`: a format call if the left side is text.
    Percent,
    /// `<<`: appends to a stream, a string or a list.
    Shift,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Call {
    pub receiver: Option<Expr>,
    /// Empty for `super(...)` and `this(...)`, whose receiver says which.
    pub name: Name,
    pub args: Box<[Arg]>,
    /// Whether the syntax itself says that an object is made.
    pub is_new: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Arg {
    pub name: Option<Name>,
    pub is_spread: bool,
    pub value: Expr,
}

impl From<Expr> for Arg {
    fn from(value: Expr) -> Arg {
        Arg { name: None, is_spread: false, value }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Assign {
    pub target: Expr,
    pub mode: AssignMode,
    pub value: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum AssignMode {
    /// Makes a local variable, of this type if one is written.
    Declare(Option<Name>),
    Set,
    Append,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Switch {
    /// Up to the first case. Empty where cases stand alone.
    pub header: Span,
    pub subject: Expr,
    pub cases: Box<[Case]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    /// Each run of labels that leads to the body, or none if they are too many to quote.
    pub labels: Vec<Span>,
    /// Empty for the default case.
    pub patterns: Vec<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Loop {
    pub header: Span,
    /// What is looped over, or else what the header evaluates.
    pub subject: Expr,
    /// The variable that takes each item of the subject.
    pub item: Option<Name>,
    /// The variables that one round leaves changed for the next.
    pub assigned: Box<[Name]>,
    pub body: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Try {
    pub body: Expr,
    pub catches: Box<[Catch]>,
    pub finally: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Catch {
    pub header: Span,
    pub variable: Option<Name>,
    pub body: Expr,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Function {
    pub span: Span,
    pub name: Option<Name>,
    /// The class or object that it is a member of.
    pub owner: Option<Name>,
    /// What the body calls `this`, where that is a parameter.
    pub receiver: Option<Name>,
    pub params: Vec<Param>,
    pub returns: Option<Name>,
    pub is_constructor: bool,
    /// Whether only its own file can name it.
    pub is_private: bool,
    pub is_macro: bool,
    /// Whether it has any word that could raise or log an error.
    pub mentions_trouble: bool,
    pub has_quotes: bool,
    /// None for an abstract method.
    pub body: Option<Expr>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Param {
    pub span: Span,
    pub name: Name,
    pub type_name: Option<Name>,
    pub default: Option<Expr>,
    pub kind: ParamKind,
    /// Whether a call can only give it by name.
    pub is_keyword_only: bool,
    /// The entries that it takes out of its argument, as `{ code, message }` does.
    pub fields: Vec<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ParamKind {
    #[default]
    Plain,
    /// Also becomes a field of the object.
    Field,
    /// Takes the remaining arguments as a list.
    Rest,
    /// Takes the remaining named arguments as a map.
    Keywords,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Class {
    pub span: Span,
    pub name: Name,
    /// The class that it extends first, then its interfaces.
    pub parents: Vec<Name>,
    pub outer: Option<Name>,
    pub body: Expr,
}

/// A field, an enum's constant, or a variable outside any function.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: Name,
    pub owner: Option<Name>,
    pub type_name: Option<Name>,
    pub value: Option<Expr>,
    /// If not, the value is only a default, which other code may have replaced.
    pub is_constant: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    /// What this file calls it, or `*` for everything in a module.
    pub name: Name,
    /// The module, with `/` between its segments. It starts with `.` if it is in this code base.
    pub module: Name,
    /// What the module calls it, or None for the module itself.
    pub member: Option<Name>,
}

impl Expr {
    pub(crate) fn new(span: Span, kind: Kind) -> Expr {
        Expr { span, kind }
    }

    /// The last segment of a name or a path.
    pub(crate) fn last_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) | Kind::Member(_, name) => Some(name),
            _ => None,
        }
    }

    /// Whether evaluating it for nothing but its effects would be a waste.
    pub(crate) fn is_inert(&self) -> bool {
        match &self.kind {
            Kind::Member(object, _) => object.is_inert(),
            Kind::Unknown | Kind::Literal(_) | Kind::Number | Kind::Bool(_) | Kind::Null => true,
            Kind::Name(_) | Kind::This | Kind::Super => true,
            _ => false,
        }
    }

    /// Whether control never goes on to the next statement, given the functions that never return.
    pub(crate) fn ends(&self, exits: &[&str]) -> bool {
        match &self.kind {
            Kind::Throw(_) | Kind::Return(_) | Kind::Leave => true,
            Kind::Call(call) => {
                call.receiver.as_ref().is_none_or(|scope| scope.last_name() == Some("std"))
                    && exits.contains(&&*call.name)
            }
            Kind::Block(body) => body.last().is_some_and(|last| last.ends(exits)),
            Kind::If(parts) => parts[1].ends(exits) && parts[2].ends(exits),
            _ => false,
        }
    }
}
