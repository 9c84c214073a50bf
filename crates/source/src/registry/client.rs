//! Requests to one registry. Its credentials go to its own host alone, and no message has more of
//! an address than the host, because some registries keep a token in the path.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use fluent_uri::{Uri, UriRef};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use ureq::{Agent, Proxy};

use super::Saved;
use super::digest::Digest;
use crate::{Error, Result, decode, without_credentials};

const MAX_DOWNLOAD_BYTES: u64 = 2 << 30;
const MAX_PAGE_BYTES: u64 = 256 << 20;
const MAX_REDIRECTS: usize = 10;

/// What a tool's own settings add to the environment's.
#[derive(Default)]
pub(super) struct Route {
    pub(super) proxy: Option<String>,
    pub(super) ca_file: Option<String>,
}

pub(super) struct Client {
    agent: Agent,
    /// Without credentials, and ending with `/`.
    pub(super) base: String,
    authorization: Option<String>,
}

pub(super) struct Page {
    /// Where the redirects ended.
    pub(super) url: String,
    pub(super) text: String,
}

impl Client {
    pub(super) fn new(address: &str, route: &Route) -> Result<Client> {
        let base = format!("{}/", without_credentials(address.trim()).trim_end_matches('/'));
        if site(&base).is_none() {
            return Err(Error::Settings("a registry's address is not an http or https URL".into()));
        }
        let authority = address.split('/').nth(2).unwrap_or_default();
        let login = authority.rsplit_once('@').map(|(login, _)| percent_decode_str(login));
        let authorization = login.map(|login| basic(&login.decode_utf8_lossy()));

        let ca_file = route.ca_file.as_deref().map(Path::new);
        let mut config =
            throwsite_http::download_config(ca_file).max_redirects(0).http_status_as_error(false);
        let is_exempt = |proxy: Proxy| base.parse().is_ok_and(|base| proxy.is_no_proxy(&base));
        if let Some(proxy) = &route.proxy
            && !Proxy::try_from_env().is_some_and(is_exempt)
        {
            let bad = |_| Error::Settings("a proxy's address is not a URL".into());
            config = config.proxy(Some(Proxy::new(proxy).map_err(bad)?));
        }
        Ok(Client { agent: config.build().into(), base, authorization })
    }

    /// Sets the `Authorization` header, unless the address held credentials.
    pub(super) fn or_authorized(self, header: impl FnOnce(&Client) -> Option<String>) -> Client {
        Client { authorization: self.authorization.clone().or_else(|| header(&self)), ..self }
    }

    pub(super) fn host(&self) -> &str {
        Uri::parse(&*self.base).ok().and_then(|url| url.authority()).map_or("", |a| a.host())
    }

    /// `path` is relative to the base, unless it is a whole URL. `None` if there is no such page.
    pub(super) fn page(&self, path: &str, accept: &str) -> Result<Option<Page>> {
        let mut bytes = Vec::new();
        let url = self.get(path, accept, MAX_PAGE_BYTES, &mut bytes)?;
        Ok(url.map(|url| Page { url, text: decode(&bytes) }))
    }

    pub(super) fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.page(path, "*/*")?.map(|page| page.text))
    }

    pub(super) fn json<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        serde_json::from_str(text).map_err(|_| self.garbled())
    }

    /// Says whether the file exists. It is checked if there is a digest.
    pub(super) fn try_save(&self, path: &str, to: &Path, digest: Option<Digest>) -> Result<bool> {
        let mut file = File::create(to).map_err(Error::io(to))?;
        if self.get(path, "*/*", MAX_DOWNLOAD_BYTES, &mut file)?.is_none() {
            return std::fs::remove_file(to).map(|()| false).map_err(Error::io(to));
        }
        digest.map_or(Ok(()), |digest| digest.check(to))?;
        Ok(true)
    }

    pub(super) fn save(&self, path: &str, to: PathBuf, digest: Option<Digest>) -> Result<Saved> {
        let is_checked = digest.is_some();
        match self.try_save(path, &to, digest)? {
            true => Ok(Saved { file: to, is_checked }),
            false => Err(self.lacks("its file")),
        }
    }

    pub(super) fn lacks(&self, what: &str) -> Error {
        Error::Registry(format!("{} does not have {what}", self.host()))
    }

    pub(super) fn garbled(&self) -> Error {
        Error::Registry(format!("{} did not answer as a registry of this kind", self.host()))
    }

    /// Gives the URL that answered.
    fn get(
        &self,
        path: &str,
        accept: &str,
        limit: u64,
        out: &mut dyn io::Write,
    ) -> Result<Option<String>> {
        let mut url = resolve(&self.base, path).ok_or_else(|| self.garbled())?;
        for _ in 0..=MAX_REDIRECTS {
            let there = site(&url).ok_or_else(|| self.garbled())?;
            let failed = |why: &str| Error::Registry(format!("{there} {why}"));
            let mut request = self.agent.get(&url).header("Accept", accept);
            let login = self.authorization.as_ref().filter(|_| site(&self.base) == site(&url));
            if let Some(login) = login {
                request = request.header("Authorization", login);
            }
            let reply = request.call().map_err(|error| failed(&unreachable(error)))?;
            let status = reply.status();
            let location = reply.headers().get("Location").and_then(|value| value.to_str().ok());
            match (status.as_u16(), location) {
                (200, _) => {}
                (300..=399, Some(next)) => {
                    url = resolve(&url, next).ok_or_else(|| self.garbled())?;
                    continue;
                }
                (404 | 410, _) => return Ok(None),
                (401 | 403, _) => {
                    let sent = if login.is_some() { "your" } else { "no" };
                    return Err(failed(&format!("answered {status}, given {sent} credentials")));
                }
                _ => return Err(failed(&format!("answered {status}"))),
            }
            let too_large = || failed(&format!("sent more than {} MiB", limit >> 20));
            if reply.body().content_length().is_some_and(|length| length > limit) {
                return Err(too_large());
            }
            return match io::copy(&mut reply.into_body().into_reader().take(limit + 1), out) {
                Ok(length) if length > limit => Err(too_large()),
                Ok(_) => Ok(Some(url)),
                Err(error) => Err(failed(&format!("was not read to the end: {error}"))),
            };
        }
        Err(Error::Registry(format!("{} redirects without end", self.host())))
    }
}

/// The header for `user:password`, or for a lone token in the user's place.
pub(super) fn basic(login: &str) -> String {
    let colon = if login.contains(':') { "" } else { ":" };
    format!("Basic {}", BASE64_STANDARD.encode(format!("{login}{colon}")))
}

/// A link as seen from a page, without its fragment.
pub(super) fn resolve(page: &str, link: &str) -> Option<String> {
    let link = link.split('#').next()?.replace(' ', "%20");
    let url = UriRef::parse(&*link).ok()?.resolve_against(&Uri::parse(page).ok()?).ok()?;
    Some(url.into_string())
}

/// The scheme, host and port of a web address.
fn site(url: &str) -> Option<String> {
    let url = Uri::parse(url).ok()?;
    let (scheme, authority) = (url.scheme().as_str().to_lowercase(), url.authority()?);
    let usual = match &*scheme {
        "http" => 80,
        "https" => 443,
        _ => return None,
    };
    let port = authority.port_to_u16().ok()?.filter(|port| *port != usual);
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("{scheme}://{}{port}", authority.host().to_lowercase()))
}

fn unreachable(error: ureq::Error) -> String {
    let cause = match error {
        // Their text may quote the address or a header.
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "the request is malformed".to_owned(),
        ureq::Error::Io(error) => error.to_string(),
        error => error.to_string(),
    };
    let is_untrusted = cause.contains("UnknownIssuer");
    let hint = if is_untrusted { "; name your company's CA in SSL_CERT_FILE" } else { "" };
    format!("cannot be reached: {cause}{hint}")
}
