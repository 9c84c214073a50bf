//! The repositories, mirrors, servers and proxies in Maven's `settings.xml`.

use std::path::PathBuf;

use roxmltree::{Document, Node};

use crate::registry::client::{Client, Route, basic};
use crate::registry::settings::{self, home, var};
use crate::{Error, Result};

const CENTRAL: &str = "https://repo.maven.apache.org/maven2";

#[derive(PartialEq)]
struct Repository {
    id: String,
    url: String,
}

/// Those of the active profiles and then Central, each replaced by its mirror.
pub(super) fn configured(repository: Option<&str>) -> Result<Vec<Client>> {
    let global = var("MAVEN_HOME").or_else(|| var("M2_HOME")).map(PathBuf::from);
    let paths = [Some(home(".m2/settings.xml")), global.map(|home| home.join("conf/settings.xml"))];
    let texts = paths.iter().flatten().map(|path| Ok((path, settings::read(path)?)));
    let texts: Vec<_> = texts.collect::<Result<_>>()?;
    let documents = texts.iter().filter(|(_, text)| !text.trim().is_empty()).map(|(path, text)| {
        Document::parse(text).map_err(|error| {
            let (path, line) = (path.display(), error.pos().row);
            Error::Settings(format!("{path} is not valid XML, on line {line}"))
        })
    });
    let settings = Settings(documents.collect::<Result<_>>()?);
    let repositories = match repository {
        Some(url) => vec![Repository { id: String::new(), url: url.to_owned() }],
        None => settings.repositories()?,
    };
    let client = |Repository { id, url }| {
        let route = Route { proxy: settings.proxy(&url), ca_file: None };
        Ok(Client::new(&url, &route)?.or_authorized(|_| settings.login(&id)))
    };
    repositories.into_iter().map(client).collect()
}

/// The user's, then the installation's.
struct Settings<'a>(Vec<Document<'a>>);

impl Settings<'_> {
    fn items(&self, list: &'static str) -> impl Iterator<Item = Node<'_, '_>> {
        self.0.iter().flat_map(move |document| items(document.root_element(), list))
    }

    fn repositories(&self) -> Result<Vec<Repository>> {
        let active: Vec<_> = self.items("activeProfiles").filter_map(text).collect();
        let profiles = self.items("profiles").filter(|profile| {
            field(*profile, "id").is_some_and(|id| active.contains(&id))
                || child(*profile, "activation").is_some_and(|a| is(a, "activeByDefault", "true"))
        });
        let declared = profiles.flat_map(|profile| items(profile, "repositories"));
        let mut declared: Vec<_> = declared.filter_map(Repository::of).collect();
        if declared.iter().all(|repository| repository.id != "central") {
            declared.push(Repository { id: "central".to_owned(), url: CENTRAL.to_owned() });
        }
        let mut all = Vec::new();
        for repository in declared {
            let exact = self.items("mirrors").find(|m| is(*m, "mirrorOf", &repository.id));
            let covers = |m: &Node| field(*m, "mirrorOf").is_some_and(|of| repository.is_in(&of));
            let chosen = match exact.or_else(|| self.items("mirrors").find(covers)) {
                Some(mirror) if is(mirror, "blocked", "true") => None,
                Some(mirror) => Repository::of(mirror),
                None => Some(repository),
            };
            all.extend(chosen.filter(|chosen| !all.contains(chosen)));
        }
        match all.is_empty() {
            true => Err(Error::Settings("Maven's settings block every repository".to_owned())),
            false => Ok(all),
        }
    }

    fn login(&self, id: &str) -> Option<String> {
        let server = self.items("servers").find(|server| is(*server, "id", id))?;
        let headers = child(server, "configuration").into_iter();
        let mut headers = headers.flat_map(|configuration| items(configuration, "httpHeaders"));
        match headers.find(|header| is(*header, "name", "Authorization")) {
            Some(header) => field(header, "value"),
            None => Some(basic(&login(server)?)),
        }
    }

    fn proxy(&self, url: &str) -> Option<String> {
        let host = url.split('/').nth(2)?.rsplit('@').next()?.split(':').next()?;
        let is_host = |pattern: &str| match pattern.trim().split_once('*') {
            Some((start, end)) => host.starts_with(start) && host.ends_with(end),
            None => host == pattern.trim(),
        };
        let proxy = self.items("proxies").find(|proxy| {
            let exempt = field(*proxy, "nonProxyHosts").unwrap_or_default();
            !is(*proxy, "active", "false") && !exempt.split(['|', ',']).any(is_host)
        })?;
        let login = login(proxy).map(|login| login + "@").unwrap_or_default();
        let port = field(proxy, "port").unwrap_or_else(|| "8080".to_owned());
        Some(format!("http://{login}{}:{port}", field(proxy, "host")?))
    }
}

impl Repository {
    fn of(node: Node) -> Option<Repository> {
        Some(Repository { id: field(node, "id").unwrap_or_default(), url: field(node, "url")? })
    }

    /// Whether a `mirrorOf` such as `external:*,!own` covers it. A mention by name settles it.
    fn is_in(&self, patterns: &str) -> bool {
        let is_external = !["://localhost", "://127.0.0.1"].iter().any(|h| self.url.contains(h));
        let mut is_covered = false;
        for pattern in patterns.split(',').map(str::trim) {
            match pattern {
                _ if pattern.trim_start_matches('!') == self.id => return pattern == self.id,
                "*" => is_covered = true,
                "external:*" => is_covered |= is_external,
                "external:http:*" => is_covered |= is_external && self.url.starts_with("http:"),
                _ => {}
            }
        }
        is_covered
    }
}

fn login(node: Node) -> Option<String> {
    Some(format!("{}:{}", field(node, "username")?, field(node, "password").unwrap_or_default()))
}

fn child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn items<'a, 'b>(node: Node<'a, 'b>, list: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    child(node, list).into_iter().flat_map(|list| list.children().filter(Node::is_element))
}

fn text(node: Node) -> Option<String> {
    Some(settings::expanded(node.text()?.trim(), |name| var(name.strip_prefix("env.")?)))
}

fn field(node: Node, name: &str) -> Option<String> {
    text(child(node, name)?)
}

fn is(node: Node, name: &str, value: &str) -> bool {
    field(node, name).is_some_and(|found| found == value)
}
