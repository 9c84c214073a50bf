use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Template;

/// One statement that raises, returns or logs an error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The first and last line of the raising or logging expression, from 1.
    pub start_line: u32,
    pub end_line: u32,
    /// The nearest named function around it, as the source spells it. A constructor of the JVM
    /// or .NET has its class's name.
    pub function: Option<String>,
    /// The first and last line of that function.
    pub function_lines: Option<(u32, u32)>,
    /// The types around it, outermost first: `MessageRelay.Collector`.
    pub owner: Option<String>,
    /// The class as thrown, without its package.
    pub error_class: Option<String>,
    /// The class's ancestors, nearest first.
    pub class_ancestors: Vec<String>,
    /// The nearest of those that belongs to the language, if the class itself does not.
    pub standard_ancestor: Option<String>,
    pub error_type: ErrorType,
    pub severity: Severity,
    pub action: Action,
    pub role: Role,
    /// The codes that the error carries, the most telling first.
    pub codes: Vec<String>,
    pub http_status: Option<u16>,
    /// The message as the site writes it, without what a helper adds.
    pub message: String,
    /// Each form in which the message can be printed, the main one first. Never empty: a site
    /// whose text cannot be known has one template of one hole. A form that is part of an earlier
    /// one is that message without a helper's additions, kept only for matching.
    pub templates: Vec<Template>,
    /// The conditions around it, outermost first.
    pub guard: Vec<Condition>,
}

impl Site {
    pub fn covers(&self, line: u32) -> bool {
        (self.start_line..=self.end_line).contains(&line)
    }

    /// Whether the site can be matched by text, rather than only by a frame.
    pub fn has_text(&self) -> bool {
        self.templates.iter().any(Template::has_text)
    }
}

/// What a site does with its error.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Throws it, panics or exits.
    #[default]
    Throws,
    /// Builds it and returns it or hands it on.
    Builds,
    Logs,
}

/// How a site came by its text. Sites that merely share another's text do not compete with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The error is made here.
    #[default]
    Origin,
    /// Passes on an error made at another site: a factory's result, or a sentinel.
    Relay,
    /// Spells out the text of errors made elsewhere, as `getMessage` or `Display` does.
    Description,
}

/// How a site reports its error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorType {
    #[default]
    Exception,
    ErrorCode,
    Console,
    Http,
    Validation,
    Panic,
}

/// How grave an error is, the gravest first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Critical,
    #[default]
    Error,
    Warning,
    Info,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Critical => "critical",
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        }
    }
}

/// One thing that holds whenever a site is reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub kind: ConditionKind,
    /// Source text on one line. It is already negated for an `else` or a precondition.
    pub text: String,
}

impl Condition {
    /// Stands for the code between the head of a `switch` and a label, or between two labels.
    pub const GAP: &str = " … ";

    /// The head of the `switch` and the label, if only that label leads to the branch.
    pub fn branch(&self) -> Option<(&str, &str)> {
        let (head, label) = self.text.split_once(Self::GAP)?;
        (self.kind == ConditionKind::Case && !label.contains(Self::GAP)).then_some((head, label))
    }

    /// Whether this is the branch of a `switch` that takes what no other does.
    pub fn is_default(&self) -> bool {
        self.branch().is_some_and(|(_, label)| {
            matches!(label, "default" | "else" | "_" | "case _") || label.ends_with(": default")
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConditionKind {
    /// `count < 1`
    If,
    /// `!(count < 1)`
    Else,
    /// `switch (kind) … case GLAZE`, or `match kind … Kind::Glaze`
    Case,
    /// `catch (IOException e)`
    Catch,
    /// `for (Pot pot : pots)`
    Loop,
}
