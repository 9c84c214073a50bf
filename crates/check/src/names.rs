//! Checks that the methods, classes and keys in a piece of code exist.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Subject;
use crate::tokens::Token::{self, Dot, Keyword, Name, Sign};
use crate::tokens::{is_name_char, tokens};

/// The three groups of `standard.txt`.
struct Standard {
    inherited: FxHashSet<&'static str>,
    modules: FxHashSet<&'static str>,
    common: FxHashSet<&'static str>,
}

static STANDARD: LazyLock<Standard> = LazyLock::new(|| {
    let mut groups = include_str!("standard.txt").split("# ").skip(2);
    let mut group = || {
        groups.next().unwrap_or_default().lines().skip(1).flat_map(str::split_whitespace).collect()
    };
    Standard { inherited: group(), modules: group(), common: group() }
});

/// The keywords after which a name is being declared.
const DECLARING: [&str; 11] =
    ["def", "fn", "func", "function", "fun", "class", "struct", "interface", "void", "enum", "as"];

/// What a chain of members has reached so far.
#[derive(Clone, Copy)]
enum Receiver<'a> {
    /// A class of the repo, or a value of one.
    Class(&'a str),
    Standard,
    Unknown,
}

impl<'a> Subject<'a> {
    /// Whether the repo or the language has this name.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.library.has(name) || self.is_standard(name)
    }

    fn is_standard(&self, name: &str) -> bool {
        let Standard { inherited, modules, common } = &*STANDARD;
        [inherited, modules, common].iter().any(|group| group.contains(name))
            || throwsite_sites::is_standard_class(&self.record.file_path, name)
    }

    /// Keys are often put together from a prefix and the name of a field.
    pub(crate) fn knows_key(&self, key: &str) -> bool {
        let is_composed = key.rsplit_once('.').is_some_and(|(prefix, field)| {
            prefix.contains('.') && self.library.has(prefix) && self.library.has(field)
        });
        is_composed || self.library.has(key)
    }

    /// Whether code has a name or a key that is the repo's and not the language's.
    pub(crate) fn uses_library(&self, code: &str) -> bool {
        tokens(code, self.language).into_iter().any(|token| match token {
            Name(name) => name.len() > 1 && self.library.has(name) && !self.is_standard(name),
            Token::Literal(text) => {
                let key = text.trim_matches(['"', '\'']);
                is_key(key) && self.knows_key(key)
            }
            _ => false,
        })
    }

    pub(crate) fn unknown(&self, name: &str) -> String {
        format!("`{name}` is not in the scanned code")
    }

    /// The faults of the names in some code. Its variables are its own affair.
    pub(crate) fn check_names(&self, code: &str) -> Vec<String> {
        let mut tokens = tokens(code, self.language);
        tokens.retain(|token| !matches!(token, Token::Comment(_)));
        let (own, types) = declarations(&tokens);
        let mut problems = Vec::new();
        let mut receiver = Receiver::Unknown;
        for (at, token) in tokens.iter().enumerate() {
            let is_member = at > 0 && tokens[at - 1] == Dot;
            let is_call = tokens.get(at + 1) == Some(&Sign("("));
            receiver = match (*token, receiver) {
                (Dot, _) => receiver,
                (Name(_), Receiver::Standard) if is_member => receiver,
                (Name(name), Receiver::Class(class)) if is_member && is_call => {
                    let mut members = self.library.members(class);
                    if !STANDARD.inherited.contains(name) && !members.any(|known| known == name) {
                        problems.push(format!("`{class}` has no method `{name}`"));
                    }
                    Receiver::Unknown
                }
                (Name(name), _) => {
                    let is_type = name.len() > 1 && name.starts_with(char::is_uppercase);
                    if (is_member || is_call || is_type) && !own.contains(name) && !self.knows(name)
                    {
                        problems.push(self.unknown(name));
                    }
                    match is_member && !self.library.has_class(name) {
                        true => Receiver::Unknown,
                        false => self.receiver(name, types.get(name).copied()),
                    }
                }
                (Token::Literal(text), _) => {
                    let key = text.trim_matches(['"', '\'']);
                    let is_setting = key.contains('.') || reads_environment(&tokens[..at]);
                    if is_setting && is_key(key) && !self.knows_key(key) {
                        problems.push(format!("the key {}", self.unknown(key)));
                    }
                    Receiver::Unknown
                }
                _ => Receiver::Unknown,
            };
        }
        problems
    }

    /// An undeclared `relay` in prose about `MessageRelay` is taken for one, as a reader would.
    fn receiver<'n>(&'n self, name: &'n str, declared: Option<&'n str>) -> Receiver<'n> {
        let of_field = || self.owners().find_map(|owner| self.library.field_type(owner, name));
        let by_name = || self.owners().find(|owner| is_named_after(name, owner));
        let class = declared.or_else(by_name).or_else(of_field).unwrap_or(name);
        if STANDARD.modules.contains(name) || STANDARD.modules.contains(class) {
            Receiver::Standard
        } else if self.library.has_class(class) && class.starts_with(char::is_uppercase) {
            Receiver::Class(class)
        } else {
            Receiver::Unknown
        }
    }
}

/// Whether the last tokens are the start of something like `getenv(` or `os.environ.get(`.
fn reads_environment(before: &[Token<'_>]) -> bool {
    let is_env = |token: &Token| matches!(token, Name(name) if name.to_lowercase().contains("env"));
    before.iter().rev().take(4).any(is_env)
}

/// Whether a variable's name is the last words of a class's.
fn is_named_after(variable: &str, class: &str) -> bool {
    let variable = variable.replace('_', "");
    let mut tails = class.match_indices(char::is_uppercase).map(|(at, _)| &class[at..]);
    variable.starts_with(char::is_lowercase)
        && tails.any(|tail| tail.eq_ignore_ascii_case(&variable))
}

/// Whether a string reads as a configuration key or an environment variable, and not as a value.
pub(crate) fn is_key(text: &str) -> bool {
    const ENDINGS: [&str; 6] = [".com", ".org", ".net", ".io", ".local", ".gz"];
    let is_plain = text.chars().all(|c| is_name_char(c) || c == '.' || c == '-');
    let is_variable = text.contains('_') && !text.contains(char::is_lowercase);
    let is_dotted =
        text.split('.').filter(|word| word.starts_with(char::is_alphabetic)).count() > 2;
    is_plain && (is_variable || is_dotted) && !ENDINGS.iter().any(|end| text.ends_with(end))
}

/// The names that the code itself declares, and the classes of those that it gives one.
fn declarations<'t>(tokens: &[Token<'t>]) -> (FxHashSet<&'t str>, FxHashMap<&'t str, &'t str>) {
    let (mut own, mut types) = (FxHashSet::default(), FxHashMap::default());
    let is_class = |name: &str| name.starts_with(char::is_uppercase);
    for at in 0..tokens.len() {
        let is_member = at > 0 && tokens[at - 1] == Dot;
        let (name, class) = match tokens[at..] {
            [Keyword(keyword), Name(name), ..] if DECLARING.contains(&keyword) => (name, None),
            [Keyword("boolean" | "bool" | "int" | "long"), Name(name), ..] => (name, None),
            [Name(class), Name(name), ..] | [Name(class), Sign("*" | "&"), Name(name), ..] => {
                (name, Some(class))
            }
            [Name(class), Sign("<"), Name(_) | Sign("?"), Sign(">"), Name(name), ..] => {
                (name, Some(class))
            }
            _ if is_member => continue,
            [Name(name), Sign("=" | ":="), Keyword("new"), Name(class), Sign("(" | "<"), ..]
            | [Name(name), Sign("=" | ":="), Name(class), Dot, Name("new"), ..]
            | [Name(name), Sign("=" | ":="), Name(class), Sign("(" | "{"), ..]
            | [Name(name), Sign(":"), Name(class), Sign("=" | "," | ")"), ..] => {
                (name, Some(class))
            }
            [Name(name), Sign("=" | ":="), ..] => (name, None),
            _ => continue,
        };
        own.insert(name);
        if let Some(class) = class.filter(|class| is_class(class)) {
            types.entry(name).or_insert(class);
        }
    }
    (own, types)
}
