//! Sets up the HTTP client in one way for all that use it.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustls_native_certs::{CertificateResult, load_certs_from_paths, load_native_certs};
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

pub type Config = ConfigBuilder<AgentScope>;

/// The system's authorities, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
static TRUSTED: LazyLock<Vec<Certificate>> = LazyLock::new(|| certificates(load_native_certs()));

/// Follows the proxy variables, and trusts the authorities in `ca_file` beside the system's.
pub fn config(ca_file: Option<&Path>) -> Config {
    let further = certificates(load_certs_from_paths(ca_file, None));
    let roots = match [&TRUSTED[..], &further].concat() {
        // A minimal container has none of its own.
        none if none.is_empty() => RootCerts::WebPki,
        roots => RootCerts::new_with_certs(&roots),
    };
    Agent::config_builder()
        .user_agent(concat!("throwsite/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().root_certs(roots).build())
}

/// The same, with the patience that a download deserves.
pub fn download_config(ca_file: Option<&Path>) -> Config {
    config(ca_file)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_recv_body(Some(Duration::from_secs(900)))
}

fn certificates(loaded: CertificateResult) -> Vec<Certificate<'static>> {
    loaded.certs.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}
