use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the code around a record's lead site says about it. Nothing here is guessed: what a scan
/// cannot be sure of is left out, so an empty list does not mean that there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CodeFacts {
    /// Whether it was read from a class file. Guards, holes and all other code are then worked
    /// out from bytecode, and spelled as Java.
    pub is_compiled: bool,
    /// The comment above the site, or above the condition around it.
    pub comment: Option<String>,
    /// The first paragraph of the function's docs.
    pub function_doc: Option<String>,
    /// What those docs say of this error's class, as after `@throws`.
    pub throws_doc: Option<String>,
    /// The first sentence of the docs of the error's class, if the repo declares it.
    pub class_doc: Option<String>,
    /// The class as code elsewhere must write it, if that takes more than its name:
    /// `pottery.errors.Cracked`.
    pub class_path: Option<String>,
    /// Whether the site is in a lambda or block that is kept, to run after its function has returned.
    pub is_deferred: bool,
    /// Whether other code can call the function.
    pub is_public: bool,
    /// A call of the function if it is public, or else of a public caller: `shelf.add(pot)`.
    pub entry_call: Option<String>,
    /// The parameters that the guard tests as the caller gave them.
    pub tested_parameters: Vec<String>,
    /// The local variables that the guard reads, where only one value can reach it.
    pub locals: Vec<Local>,
    /// The configuration keys and environment variables that the guard reads.
    pub settings: Vec<Setting>,
    /// The fields that the guard reads.
    pub fields: Vec<Field>,
    /// The calls in the `try` whose `catch` holds the site.
    pub attempts: Vec<String>,
    /// A `catch` in the same function that takes the error and throws nothing.
    pub handler: Option<Handler>,
    /// Some of the ways in which the repo calls the function.
    pub routes: Vec<Route>,
    /// Tests of the repo that expect this message.
    pub tests: Vec<Test>,
    /// Whether it is raised by a helper for what must never happen, such as `BUG` or `unreachable!`.
    #[serde(default)]
    pub is_invariant: bool,
}

/// A `catch` that takes the error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Handler {
    /// The line of the `catch`.
    pub line: u32,
    /// The template of what it logs instead, if that is one message.
    pub logs: Option<String>,
}

/// A line in a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// With its class: `Kiln.fire`. Empty outside any function.
    pub function: String,
    /// From the scanned root, with `/`.
    pub file_path: String,
    /// From 1.
    pub line: u32,
}

/// A variable of the function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Local {
    /// As the guard spells it.
    pub name: String,
    /// The source text of its value.
    pub value: String,
}

/// A value that whoever runs the code can set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// Where it is set.
    pub kind: SettingKind,
    /// Its name there.
    pub key: String,
}

/// Where a setting is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingKind {
    Configuration,
    Environment,
    /// A JVM's `-Dkey=value`.
    SystemProperty,
}

/// A field that a guard reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    /// As it is declared.
    pub name: String,
    /// Its declared type.
    pub type_name: Option<String>,
    /// The source text of the value that it is declared with.
    pub initial: Option<String>,
    /// The first few statements in its file that change it.
    pub writes: Vec<Write>,
    /// How many more there are.
    pub more_writes: u32,
}

/// A statement that changes a field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Write {
    /// Where it stands.
    pub place: Place,
    /// Its source text.
    pub code: String,
    /// What it does to the field.
    pub effect: Effect,
    /// Calls of the public methods of its class that do it or lead to it: `light(fuel)`.
    pub callers: Vec<String>,
}

/// What a statement does to a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Gives it a value that is neither of those below.
    #[default]
    Sets,
    SetsTrue,
    SetsFalse,
    SetsNull,
    /// Puts something into the collection that it holds.
    Adds,
    Removes,
}

/// A chain of calls that ends in a record's function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    /// Where each call is made, the outermost first.
    pub calls: Vec<Place>,
    /// Whether other code can call the outermost function.
    pub is_public: bool,
}

/// A test that expects a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    /// The line that has the message.
    pub place: Place,
    /// The test up to there, or its last lines. Only a record's first test has it.
    pub code: Option<String>,
}
