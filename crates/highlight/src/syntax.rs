use throwsite_model::Language::{self, *};

/// How one language writes its tokens.
pub(crate) struct Syntax {
    /// A language with `//` also has `/* */`.
    pub(crate) line_comments: &'static [&'static str],
    /// The quotes of strings that can span lines.
    pub(crate) long_quotes: &'static [&'static str],
    pub(crate) has_raw_backticks: bool,
    /// Whether `'` can stand alone, as in a lifetime.
    pub(crate) has_lone_quotes: bool,
    keywords: &'static str,
}

const COMMON_KEYWORDS: &str = "if else for while return break continue true false";

impl Syntax {
    pub(crate) fn of(language: Language) -> Syntax {
        Syntax {
            line_comments: match language {
                Python | Ruby => &["#"],
                Php => &["//", "#"],
                _ => &["//"],
            },
            long_quotes: match language {
                Python => &["\"\"\"", "'''"],
                Java | Kotlin | Scala | CSharp => &["\"\"\""],
                JavaScript | TypeScript | Go => &["`"],
                Rust => &["\""],
                C | Cpp | Ruby | Php => &[],
            },
            has_raw_backticks: language == Go,
            has_lone_quotes: matches!(language, Rust | Scala),
            keywords: keywords(language),
        }
    }

    pub(crate) fn is_keyword(&self, word: &str) -> bool {
        COMMON_KEYWORDS.split(' ').chain(self.keywords.split(' ')).any(|keyword| keyword == word)
    }
}

fn keywords(language: Language) -> &'static str {
    match language {
        Java => {
            "abstract assert boolean case catch class default do double enum extends final finally \
             implements import instanceof int interface long new null package private protected \
             public static super switch synchronized this throw throws try var void"
        }
        Python => {
            "False None True and as assert async await class def del elif except finally from \
             import in is lambda not or pass raise try with yield"
        }
        JavaScript | TypeScript => {
            "as async await case catch class const default do export extends finally from function \
             import in instanceof interface let new null of static super switch this throw try \
             typeof undefined var yield"
        }
        Go => {
            "case chan const default defer func go goto import interface map nil package panic \
             range select struct switch type var"
        }
        Rust => {
            "as async await const dyn enum fn impl in let loop match mod move mut pub ref self \
             static struct trait type unsafe use where"
        }
        C | Cpp => {
            "NULL auto bool case catch char class const default delete do enum goto int long \
             namespace new nullptr sizeof static struct switch template this throw try typedef \
             unsigned using void"
        }
        CSharp => {
            "as async await bool case catch class const default do finally foreach in int internal \
             is namespace new null out override private protected public readonly static string \
             switch this throw try using var void"
        }
        Ruby => {
            "and begin case class def do elsif end ensure in module next nil not or raise rescue \
             self then unless until when yield"
        }
        Php => {
            "as case catch class const default elseif extends finally fn foreach function \
             instanceof match namespace new null private protected public static switch throw try \
             use"
        }
        Kotlin => {
            "as catch class do finally fun import in interface internal is null object override \
             package private suspend this throw try val var when"
        }
        Scala => {
            "case catch class def extends final finally implicit import match new null object \
             override package private protected this throw trait try val var with yield"
        }
    }
}
