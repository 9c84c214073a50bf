//! Serves the pages, the JSON API and MCP over HTTP.
//!
//! A request passes `envelope` (log, headers, ETag), then `access` and `limits`, and is answered
//! by `routes` on one of the catalog's reader threads.

mod access;
mod envelope;
mod failure;
mod limits;
mod listen;
mod routes;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use throwsite_readers::Readers;
use throwsite_website::{BaseUrl, Hosting, Links, Listings};
use tokio::sync::Semaphore;

use access::Access;
use envelope::Log;

pub struct Options {
    pub catalog: PathBuf,
    pub listen: SocketAddr,
    pub token: Option<String>,
    /// Anyone may read the catalog, also from other sites' pages.
    pub public: bool,
    pub base_url: Option<BaseUrl>,
    /// Where readers report a problem with a page.
    pub report_url: Option<String>,
    /// Whether each request gets a line on stderr.
    pub log: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} can be reached from other machines, and the site shows the scanned source; set \
         THROWSITE_TOKEN to ask for a token, or give --public to let anyone read it"
    )]
    Exposed(SocketAddr),
    #[error("the token must have at least 8 characters, all of them visible ASCII")]
    WeakToken,
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, io::Error),
    #[error(transparent)]
    Catalog(#[from] throwsite_catalog::Error),
}

/// A server that holds its port, and answers once it is run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

/// What all requests share.
struct App {
    access: Access,
    catalog: PathBuf,
    links: Links,
    listings: Listings,
    log: Option<Log>,
    readers: Readers,
    slots: Semaphore,
}

impl Server {
    pub fn bind(options: Options) -> Result<Server, Error> {
        let access = Access::new(&options)?;
        let readers = Readers::start(&options.catalog)?;
        let refused = |error| Error::Listen(options.listen, error);
        let listener = TcpListener::bind(options.listen).map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        let app = App {
            access,
            catalog: options.catalog,
            links: Links::new(Hosting::Served, options.base_url, options.report_url),
            listings: Listings::of_many_repos(),
            log: options.log.then(Log::start),
            readers,
            slots: Semaphore::new(limits::MAX_REQUESTS),
        };
        Ok(Server { listener, address, app: Arc::new(app) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until an interrupt or SIGTERM, and then finishes the requests that have begun.
    /// `ready` is called when a signal can no longer cut a request short.
    pub fn run(self, ready: impl FnOnce()) -> io::Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(async {
            let stop = listen::stop_signal()?;
            ready();
            listen::accept(self.listener, routes::router(self.app.clone()), stop).await
        });
        self.app.log.iter().for_each(Log::flush);
        runtime.shutdown_background();
        outcome
    }
}
