//! The rules for a repo's name.

use crate::{Error, Result};

/// The website's top-level routes, which an owner must not shadow.
const ROUTES: &str = "404.html _headers api api-docs data feed.xml healthz icon.svg index.html info \
                      llms.txt mcp repos robots.txt schema.json search site.css site.js sitemap.xml";

/// Nor must it take the place of what else lies at the top of an export.
const BESIDE_ROUTES: &str = ".git .github .nojekyll .throwsite-export CNAME";

/// The name that a user's `OWNER/NAME` stands for.
pub fn repo_name(typed: &str) -> Result<String> {
    let is_segment = |segment: &str| {
        !matches!(segment, "" | "." | "..")
            && segment.chars().all(|c| is_allowed(c) || is_separator(c))
    };
    match typed.trim_end_matches('/').split_once('/') {
        Some((owner, name)) if is_segment(owner) && is_segment(name) => Ok(fitted(owner, name)),
        _ => Err(Error::BadName(typed.to_owned())),
    }
}

/// A valid name from any two texts, such as `local` and a folder's name.
pub(crate) fn fitted(owner: &str, name: &str) -> String {
    let owner = segment(owner);
    let is_taken = ROUTES.split(' ').chain(BESIDE_ROUTES.split(' ')).any(|name| name == owner)
        || owner.starts_with("sitemap-") && owner.ends_with(".xml");
    let mark = if is_taken { "~" } else { "" };
    format!("{owner}{mark}/{}", segment(name))
}

fn segment(text: &str) -> String {
    if matches!(text, "" | "." | "..") {
        return "_".to_owned();
    }
    let fit = |c: char| match c {
        _ if is_allowed(c) => c.to_string(),
        _ if is_separator(c) => "~".to_owned(),
        _ if c.is_ascii() => "-".to_owned(),
        // Folders named in other scripts must not all get one name.
        _ => format!("u{:x}", u32::from(c)),
    };
    text.chars().map(fit).collect()
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._@~+-".contains(c)
}

fn is_separator(c: char) -> bool {
    matches!(c, '/' | ':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_two_segments_and_shadows_no_route() {
        assert_eq!(repo_name("npm/@kiln/core").unwrap(), "npm/@kiln~core");
        assert_eq!(repo_name("maven/org.kiln:core").unwrap(), "maven/org.kiln~core");
        assert_eq!(repo_name("api/kiln").unwrap(), "api~/kiln");
        assert_eq!(repo_name("api~/kiln").unwrap(), "api~/kiln");
        assert_eq!(repo_name("sitemap-2.xml/kiln").unwrap(), "sitemap-2.xml~/kiln");
        assert_eq!(repo_name(".git/HEAD").unwrap(), ".git~/HEAD");
        assert_eq!(fitted("local", "my 窑"), "local/my-u7a91");
    }

    #[test]
    fn a_typed_name_is_refused_rather_than_repaired() {
        for typed in ["kiln", "/kiln", "a/", "../kiln", "a/..", "a/b c", "a/<b>"] {
            assert!(repo_name(typed).is_err(), "{typed}");
        }
    }
}
