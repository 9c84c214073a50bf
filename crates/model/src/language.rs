use serde::{Deserialize, Serialize};

/// A programming language whose errors can be cataloged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    Java,
    Python,
    JavaScript,
    TypeScript,
    Go,
    Rust,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
    Kotlin,
    Scala,
}

/// Each language with its name and its file extensions.
const LANGUAGES: [(Language, &str, &[&str]); 13] = [
    (Language::Java, "Java", &["java"]),
    (Language::Python, "Python", &["py", "pyw"]),
    (Language::JavaScript, "JavaScript", &["js", "mjs", "cjs", "jsx"]),
    (Language::TypeScript, "TypeScript", &["ts", "mts", "cts", "tsx"]),
    (Language::Go, "Go", &["go"]),
    (Language::Rust, "Rust", &["rs"]),
    (Language::C, "C", &["c"]),
    // A `.h` file may be either language, and the C++ grammar reads both.
    (
        Language::Cpp,
        "C++",
        &["cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "ipp", "inl", "tcc"],
    ),
    (Language::CSharp, "C#", &["cs"]),
    (Language::Ruby, "Ruby", &["rb", "rake"]),
    (Language::Php, "PHP", &["php"]),
    (Language::Kotlin, "Kotlin", &["kt"]),
    (Language::Scala, "Scala", &["scala"]),
];

impl Language {
    /// Every language.
    pub fn all() -> impl Iterator<Item = Language> {
        LANGUAGES.iter().map(|entry| entry.0)
    }

    /// The language of a file, by its extension.
    pub fn of_path(path: &str) -> Option<Language> {
        let extension = path.rsplit_once('.')?.1;
        let known =
            |extensions: &[&str]| extensions.iter().any(|e| e.eq_ignore_ascii_case(extension));
        LANGUAGES.iter().find(|entry| known(entry.2)).map(|entry| entry.0)
    }

    /// Whether it compiles to the JVM's classes.
    pub fn is_jvm(self) -> bool {
        matches!(self, Language::Java | Language::Kotlin | Language::Scala)
    }

    /// The name that people use, such as `C#`.
    pub fn name(self) -> &'static str {
        LANGUAGES[self as usize].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_enum() {
        assert!(Language::all().enumerate().all(|(at, language)| language as usize == at));
    }

    #[test]
    fn a_path_names_its_language() {
        assert_eq!(Language::of_path("src/Shelf.JAVA"), Some(Language::Java));
        assert_eq!(Language::of_path("a.py/README"), None);
    }
}
