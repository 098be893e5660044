//! Serves the present case's response on loopback, to any request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use super::job::Response;
use super::pause::PAUSE;

const MOST_HEAD_BYTES: u64 = 64 << 10;
/// An SDK that retries would get the same again, so it need not wait for that.
const NO_WAITING: &str = "X-Should-Retry: false\r\nRetry-After-Ms: 1\r\n";

#[derive(Default)]
struct Offer {
    response: Arc<Response>,
    was_asked: bool,
}

/// It lasts as long as the runner.
pub struct Server {
    url: String,
    offer: Arc<Mutex<Offer>>,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server =
            Self { url: format!("http://{}", listener.local_addr()?), offer: Arc::default() };
        let offer = Arc::clone(&server.offer);
        thread::spawn(move || {
            // A client may open a connection that it uses later, or never.
            for client in listener.incoming().map_while(Result::ok) {
                let offer = Arc::clone(&offer);
                // A client that hangs up early is the adapter's business.
                thread::spawn(move || answer(&client, &offer));
            }
        });
        Ok(server)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Tells `adapter` where it is.
    pub fn announce(&self, adapter: &mut Command) {
        adapter.env("CHUNKFOLD_URL", &self.url);
        // SDKs would send the request to any proxy that the environment names.
        let unproxied = env::var("no_proxy").or_else(|_| env::var("NO_PROXY")).unwrap_or_default();
        if unproxied != "*" {
            let hosts = format!("{},{unproxied}", Ipv4Addr::LOCALHOST);
            adapter.envs(["no_proxy", "NO_PROXY"].map(|name| (name, hosts.trim_end_matches(','))));
        }
    }

    pub fn offer(&self, response: Response) {
        *lock(&self.offer) = Offer { response: Arc::new(response), was_asked: false };
    }

    pub fn was_asked(&self) -> bool {
        lock(&self.offer).was_asked
    }
}

fn lock(offer: &Mutex<Offer>) -> MutexGuard<'_, Offer> {
    offer.lock().unwrap_or_else(PoisonError::into_inner)
}

fn answer(mut client: &TcpStream, offer: &Mutex<Offer>) -> io::Result<()> {
    let mut request = BufReader::new(client);
    let length = read_head(&mut request)?;
    io::copy(&mut request.by_ref().take(length), &mut io::sink())?;

    let response = {
        let mut offer = lock(offer);
        offer.was_asked = true;
        Arc::clone(&offer.response)
    };
    let Response { status, content_type, pieces } = &*response;
    let (phrase, advice) = if *status < 300 { ("OK", "") } else { ("Error", NO_WAITING) };
    let head = format!(
        "HTTP/1.1 {status} {phrase}\r\nContent-Type: {content_type}\r\n{advice}\
         Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
    );
    client.set_nodelay(true)?;
    client.write_all(head.as_bytes())?;
    for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
        client
            .write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat())?;
        thread::sleep(PAUSE);
    }
    // Even a cut body ends cleanly, as behind a proxy, so that only its content shows the cut.
    client.write_all(b"0\r\n\r\n")?;
    client.shutdown(Shutdown::Write)?;
    // Closing with some of the request unread would reset the connection.
    io::copy(&mut request, &mut io::sink()).map(drop)
}

/// Gives the length of the request's body, or 0 if the head does not say.
fn read_head(request: &mut impl BufRead) -> io::Result<u64> {
    let mut length = 0;
    for line in request.take(MOST_HEAD_BYTES).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_ascii_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().unwrap_or(0);
        }
    }
    Ok(length)
}
