//! Table rows for functions whose source is not in the scanned code.

use throwsite_model::{Action, ErrorType, Severity};

use super::dialect::Dialect;

pub(crate) struct Row {
    /// Separated by spaces.
    pub names: &'static str,
    /// The receivers that it must have one of, separated by spaces. Empty for any.
    pub receivers: &'static str,
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Op(Op),
    Raise(Raise),
}

/// What a function does with text.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    /// Fills the format that is its receiver or first argument. With no dialect, whichever fits.
    Format(Option<Dialect>),
    /// Fills the format at this position into its first argument, replacing or appending.
    FormatInto {
        dialect: Dialect,
        at: usize,
        appends: bool,
    },
    /// Puts its second argument into its first as it stands, replacing or appending.
    CopyInto {
        appends: bool,
    },
    /// Gives its first argument or, with none, its receiver.
    Same,
    /// Gives the error that is its first argument, with the fields of the others.
    Extend,
    /// Gives its receiver.
    Receiver,
    /// Gives its last argument.
    Last,
    /// Gives its first argument, looked up if it is a key and filled with the other arguments.
    Translate,
    /// Gives one of its text arguments.
    Plural,
    /// Rewrites the text that is its only operand.
    Rewrite(fn(&str) -> String),
    Replace,
    EndsWith,
    /// Joins a list with a separator, whichever of them is the receiver.
    Join,
    /// Joins its arguments with this separator.
    Concat(&'static str),
    /// Gives a list with as many items, each as text.
    Items,
    List,
    /// Makes a map of its named arguments, or of keys and values in turn.
    Map,
    /// Reads a map's entry.
    Get,
    /// Starts a text.
    Builder,
    /// Adds to its receiver, with this text after it.
    Append(&'static str),
    AppendFormat(Dialect),
    /// Takes something off its receiver's end, mostly the last separator.
    Shorten,
    Insert,
    /// Binds its first argument to the function's variable arguments.
    VariableArguments,
    Constant(&'static str),
    /// Returns its argument as an error.
    Fail,
}

/// How a function raises an error.
#[derive(Clone, Copy)]
pub(crate) struct Raise {
    pub class: &'static str,
    pub action: Action,
    pub severity: Severity,
    pub error_type: ErrorType,
    /// What it checks of its first argument, if it is a precondition.
    pub test: Option<Test>,
    pub message_at: usize,
    pub style: Style,
    /// Whether a call without any known text is something else by the same name.
    pub needs_text: bool,
    /// Whether the error in its first argument is printed after the message.
    pub wraps: bool,
    /// Whether it is called on the value that may fail, which can be a long chain of calls.
    pub is_postfix: bool,
    /// Whether other arguments may stand before the message.
    pub is_anywhere: bool,
    /// The message of a call that gives none.
    pub default: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    True,
    Present,
    /// Something that its name says, so that the call itself is the best account of it.
    Other,
}

/// What becomes of the arguments after the message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// They fill whichever placeholders it has, or else follow it if there is more text among them.
    Guess,
    Format(Dialect),
    Plain,
    /// They follow it, after this separator.
    Joined(&'static str),
}

impl Row {
    pub(crate) const fn op(names: &'static str, op: Op) -> Row {
        Row { names, receivers: "", effect: Effect::Op(op) }
    }

    pub(crate) const fn raise(names: &'static str, raise: Raise) -> Row {
        Row { names, receivers: "", effect: Effect::Raise(raise) }
    }

    /// `-` stands for no receiver.
    pub(crate) const fn on(self, receivers: &'static str) -> Row {
        Row { receivers, ..self }
    }
}

impl Raise {
    pub(crate) const fn throws(class: &'static str) -> Raise {
        Raise {
            class,
            action: Action::Throws,
            severity: Severity::Error,
            error_type: ErrorType::Exception,
            test: None,
            message_at: 0,
            style: Style::Guess,
            needs_text: false,
            wraps: false,
            is_postfix: false,
            is_anywhere: false,
            default: "",
        }
    }

    pub(crate) const fn builds() -> Raise {
        Raise { action: Action::Builds, ..Raise::throws("") }
    }

    pub(crate) const fn panics() -> Raise {
        Raise { severity: Severity::Critical, error_type: ErrorType::Panic, ..Raise::throws("") }
    }

    pub(crate) const fn logs(severity: Severity) -> Raise {
        Raise {
            action: Action::Logs,
            severity,
            error_type: ErrorType::Console,
            ..Raise::throws("")
        }
    }

    pub(crate) const fn of(self, class: &'static str) -> Raise {
        Raise { class, ..self }
    }

    pub(crate) const fn unless(self, test: Test) -> Raise {
        let is_panic = matches!(self.error_type, ErrorType::Panic);
        let error_type = if is_panic { ErrorType::Panic } else { ErrorType::Validation };
        Raise { test: Some(test), message_at: 1, error_type, ..self }
    }

    pub(crate) const fn at(self, message_at: usize) -> Raise {
        Raise { message_at, ..self }
    }

    pub(crate) const fn format(self, dialect: Dialect) -> Raise {
        Raise { style: Style::Format(dialect), ..self }
    }

    pub(crate) const fn plain(self) -> Raise {
        Raise { style: Style::Plain, ..self }
    }

    pub(crate) const fn joined(self, separator: &'static str) -> Raise {
        Raise { style: Style::Joined(separator), ..self }
    }

    pub(crate) const fn needs_text(self) -> Raise {
        Raise { needs_text: true, ..self }
    }

    pub(crate) const fn wraps(self) -> Raise {
        Raise { wraps: true, message_at: 1, ..self }
    }

    pub(crate) const fn anywhere(self) -> Raise {
        Raise { is_anywhere: true, ..self }
    }

    pub(crate) const fn or(self, default: &'static str) -> Raise {
        Raise { default, ..self }
    }

    pub(crate) const fn postfix(self) -> Raise {
        Raise { is_postfix: true, needs_text: true, ..self }
    }
}

impl Op {
    pub(crate) const TRIM: Op = Op::Rewrite(|text| text.trim().to_owned());
    pub(crate) const DEDENT: Op =
        Op::Rewrite(|text| crate::lower::dedent(text).trim_matches('\n').to_owned());
}

/// Removes each line's start up to a `|`.
fn strip_margin(text: &str) -> String {
    let strip = |line| str::trim_start(line).strip_prefix('|').unwrap_or(line);
    text.split_inclusive('\n').map(strip).collect()
}

/// Names that mean the same in every language that has them.
pub(crate) const SHARED_ROWS: &[Row] = &[
    Row::op("sprintf vsprintf", Op::Format(Some(Dialect::Printf))),
    Row::op("_ __ N_ gettext gettext_lazy gettext_noop ugettext tr translate trans", Op::Translate),
    Row::op("pgettext pgettext_lazy dgettext", Op::Last),
    Row::op("ngettext ngettext_lazy npgettext dngettext Q_", Op::Plural),
    Row::op("str String valueOf toString ToString to_string to_s c_str", Op::Same),
    Row::op("intern freeze dup clone getBytes encode", Op::Receiver),
    Row::op("trim Trim strip lstrip rstrip chomp", Op::TRIM),
    Row::op("dedent cleandoc stripIndent trimIndent", Op::DEDENT),
    Row::op("stripMargin", Op::Rewrite(strip_margin)),
    Row::op("trimMargin", Op::Rewrite(|text| strip_margin(text).trim().to_owned())),
    Row::op(
        "upper upcase toUpperCase ToUpper to_uppercase strtoupper",
        Op::Rewrite(str::to_uppercase),
    ),
    Row::op(
        "lower downcase toLowerCase ToLower to_lowercase strtolower",
        Op::Rewrite(str::to_lowercase),
    ),
    Row::op("replace Replace replaceAll", Op::Replace),
    Row::op("join Join implode joinToString mkString", Op::Join),
    Row::op("filter map compact", Op::Items),
    Row::op("get Get fetch getOrDefault", Op::Get),
    Row::op("append Append add Add push concat", Op::Append("")),
    Row::op("setLength deleteCharAt delete pop_back truncate Truncate chop!", Op::Shorten),
    Row::op("insert Insert", Op::Insert),
    Row::op("endsWith EndsWith endswith ends_with end_with?", Op::EndsWith),
    Row::op("asList listOf arrayOf", Op::List),
    Row::op("of", Op::Map).on("Map ImmutableMap"),
];
