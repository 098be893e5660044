//! Serves one body on loopback, to any request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use super::pause::PAUSE;

const MOST_HEAD_BYTES: u64 = 64 << 10;
/// A client may open a connection that it never uses.
const CONNECTIONS_AT_ONCE: usize = 4;

/// It lasts as long as the runner.
pub struct Server {
    asked: Arc<AtomicBool>,
}

impl Server {
    /// Starts serving, and tells `adapter` where.
    pub fn start(pieces: Vec<Vec<u8>>, adapter: &mut Command) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        adapter.env("CHUNKFOLD_URL", format!("http://{}", listener.local_addr()?));
        // SDKs would send the request to any proxy that the environment names.
        let unproxied = env::var("no_proxy").or_else(|_| env::var("NO_PROXY")).unwrap_or_default();
        if unproxied != "*" {
            let hosts = format!("{},{unproxied}", Ipv4Addr::LOCALHOST);
            adapter.envs(["no_proxy", "NO_PROXY"].map(|name| (name, hosts.trim_end_matches(','))));
        }

        let (shared, asked) = (Arc::new((listener, pieces)), Arc::new(AtomicBool::new(false)));
        for _ in 0..CONNECTIONS_AT_ONCE {
            let (shared, asked) = (Arc::clone(&shared), Arc::clone(&asked));
            thread::spawn(move || {
                for client in shared.0.incoming().map_while(Result::ok) {
                    asked.store(true, Ordering::Relaxed);
                    // A client that hangs up early is the adapter's business.
                    let _ = answer(&client, &shared.1);
                }
            });
        }
        Ok(Self { asked })
    }

    pub fn was_asked(&self) -> bool {
        self.asked.load(Ordering::Relaxed)
    }
}

fn answer(mut client: &TcpStream, pieces: &[Vec<u8>]) -> io::Result<()> {
    let mut request = BufReader::new(client);
    let length = read_head(&mut request)?;
    io::copy(&mut request.by_ref().take(length), &mut io::sink())?;

    let content_type = match pieces.iter().flatten().find(|byte| !byte.is_ascii_whitespace()) {
        Some(b'{' | b'[') => "application/json",
        Some(b'<') => "text/html",
        _ => "text/event-stream",
    };
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\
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
