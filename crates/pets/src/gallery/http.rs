//! Fetching one address, within limits of size and time.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use deskimp_core::model::text::one_line;
use deskimp_os::proxy::Proxy;
use deskimp_os::{text_file, tls};
use serde_json::Value;
use ureq::http::Response;
use ureq::{Agent, Body};
use url::Url;

use super::address::{self, shown};
use super::petdex;

const MAX_REDIRECTS: usize = 10;
const INDEX: FetchLimit = FetchLimit { bytes: 32 << 20, time: Duration::from_secs(3 * 60) };

/// How far one file has come, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DownloadProgress {
    pub done: u64,
    pub total: Option<u64>,
}

/// A function called as each piece arrives. `Break` ends the download with [`Cancelled`].
pub type ProgressCallback<'a> = &'a mut dyn FnMut(DownloadProgress) -> ControlFlow<()>;

/// The error when the caller cancels a download.
#[derive(Debug, thiserror::Error)]
#[error("the download was cancelled")]
pub struct Cancelled;

/// The error when a server answers with a status other than 200.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {0}; {remedy}", remedy = remedy(.0.as_u16()))]
struct HttpStatusError(ureq::http::StatusCode);

/// The error when a server is silent for too long.
#[derive(Debug, thiserror::Error)]
#[error("the server is silent or too slow; try again later")]
pub struct ServerTimeout;

/// The most bytes and time that one fetch may take.
#[derive(Clone, Copy)]
pub struct FetchLimit {
    bytes: u64,
    time: Duration,
}

impl FetchLimit {
    /// The limit for a pet's file. An hour is enough for a usual sheet on a very slow connection.
    pub const fn file(bytes: u64) -> Self {
        Self { bytes, time: Duration::from_secs(60 * 60) }
    }
}

/// The content of a successful fetch, and where it came from.
pub struct Fetched<T> {
    /// The final address, after any redirects.
    pub url: Url,
    pub content: T,
}

/// An HTTP client that checks every address, including those of redirects.
#[derive(Clone)]
pub struct HttpClient {
    agent: Agent,
    proxy: Option<Proxy>,
    referer: Option<Url>,
}

impl HttpClient {
    /// `timeout` is how long a server may be silent.
    pub fn new(timeout: Duration) -> Self {
        let config = Agent::config_builder()
            .tls_config(tls::config())
            .user_agent(concat!("deskimp/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // We follow redirects ourselves, to check each address.
            .max_redirects(0)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        Self { agent: config.build().new_agent(), proxy: Proxy::find(), referer: None }
    }

    /// A copy of this client that sends the page's site as its referrer.
    pub fn referred_by(&self, page: &Url) -> Self {
        Self { referer: page.join("/").ok(), ..self.clone() }
    }

    /// Fetches and parses a gallery's index.
    pub fn json(&self, url: &Url) -> anyhow::Result<Fetched<Value>> {
        let Fetched { url, content } = self.get(url, INDEX, &mut |_| ControlFlow::Continue(()))?;
        let content =
            serde_json::from_str(&text_file::decode(&content).content).map_err(|error| {
                anyhow!(
                    "{}: it is not JSON ({error}); check the address, or try later",
                    shown(&url)
                )
            })?;
        Ok(Fetched { url, content })
    }

    /// Fetches an address, following redirects that are safe.
    pub fn get(
        &self,
        first: &Url,
        limit: FetchLimit,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Fetched<Vec<u8>>> {
        self.get_into(Vec::new(), first, limit, on_progress)
    }

    /// As [`Self::get`], but it writes what it fetches to `content`.
    pub fn get_into<W: Write>(
        &self,
        mut content: W,
        first: &Url,
        limit: FetchLimit,
        on_progress: ProgressCallback,
    ) -> anyhow::Result<Fetched<W>> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.ask(&url, limit).with_context(|| shown(&url))?;
            let location = response.headers().get("location");
            let Some(location) = location.filter(|_| response.status().is_redirection()) else {
                read(response, &mut content, limit, on_progress).with_context(|| shown(&url))?;
                return Ok(Fetched { url, content });
            };
            url = address::follow(&url, &String::from_utf8_lossy(location.as_bytes()))
                .with_context(|| format!("{} redirects", shown(&url)))?;
        }
        bail!("{}: it redirects more than {MAX_REDIRECTS} times; check the address", shown(first))
    }

    /// Sends one request, through the proxy if one applies.
    fn ask(&self, url: &Url, limit: FetchLimit) -> anyhow::Result<Response<Body>> {
        let proxy = self.proxy.as_ref().filter(|proxy| {
            !address::is_loopback(url) && proxy.serves(url.host_str().unwrap_or_default())
        });
        let through = proxy.map(|Proxy { address, source, .. }| {
            ureq::Proxy::new(address).map_err(|_| {
                anyhow!("the proxy in {source} is not an address; write it as http://host:port")
            })
        });
        let mut request = self.agent.get(url.as_str());
        if let Some(referer) = petdex::referer_for(url).or(self.referer.as_ref().map(shown)) {
            request = request.header("Referer", referer);
        }
        let request = request.config().proxy(through.transpose()?).timeout_global(Some(limit.time));
        request.build().call().map_err(|error| match proxy {
            Some(proxy) => explain(error).context(format!("through the proxy in {}", proxy.source)),
            None => explain(error),
        })
    }
}

/// Turns "there is no such file" into `None`.
pub fn none_if_missing<T>(result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    let is_missing =
        |HttpStatusError(status): &HttpStatusError| matches!(status.as_u16(), 404 | 410);
    match result {
        Err(error) if error.downcast_ref().is_some_and(is_missing) => Ok(None),
        other => other.map(Some),
    }
}

/// Reads a response's body. The limit counts bytes as they are after decompression.
fn read(
    response: Response<Body>,
    content: &mut dyn Write,
    limit: FetchLimit,
    on_progress: ProgressCallback,
) -> anyhow::Result<()> {
    if response.status() != 200 {
        bail!(HttpStatusError(response.status()));
    }
    let total = response.body().content_length();
    let mut body = response.into_body().into_reader();
    let (mut done, mut piece) = (0_u64, vec![0; 1 << 16]);
    loop {
        if done.max(total.unwrap_or(0)) > limit.bytes {
            bail!(text_file::too_large(limit.bytes));
        }
        if on_progress(DownloadProgress { done, total }).is_break() {
            bail!(Cancelled);
        }
        match body.read(&mut piece) {
            Ok(0) => return Ok(()),
            Ok(length) => {
                content.write_all(&piece[..length]).context("cannot save the download")?;
                done += length as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(explain(error.into())),
        }
    }
}

/// Turns a network error into a message that says what to do.
fn explain(error: ureq::Error) -> anyhow::Error {
    use io::ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};
    let cause = one_line(error.to_string().trim_start_matches("io: "), 200);
    match error {
        ureq::Error::Timeout(_) => ServerTimeout.into(),
        ureq::Error::Io(error) | ureq::Error::Decompress(_, error)
            if matches!(error.kind(), UnexpectedEof | ConnectionReset | ConnectionAborted) =>
        {
            anyhow!("the answer was cut off; try again")
        }
        _ if cause.contains("certificate") => {
            anyhow!("{cause}; check this computer's clock and the certificates that it trusts")
        }
        _ => anyhow!("{cause}; check the address and your connection"),
    }
}

fn remedy(status: u16) -> &'static str {
    match status {
        408 | 429 | 500.. => "try again later",
        401 | 403 => "if a browser can get the pet, install the file that it saves",
        _ => "check the address",
    }
}
