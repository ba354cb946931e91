//! No virtual X server has the DPMS extension, so this stands between the program and one, and
//! answers for it.

use std::collections::HashMap;
use std::io::{Read, Result, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use x11rb::protocol::dpms::INFO_REQUEST;
use x11rb::protocol::xproto::{GET_INPUT_FOCUS_REQUEST, QUERY_EXTENSION_REQUEST};

const DPMS_OPCODE: u8 = 250;
const FIRST_X_PORT: u16 = 6000;

/// Bytes 8 to 11 of the replies to forge, by sequence number.
type Forged = Arc<Mutex<HashMap<u16, [u8; 4]>>>;

/// Returns the display to use in place of `display`.
pub fn with_dpms(display: &str, is_off: Arc<AtomicBool>) -> String {
    let (listener, socket) = (TcpListener::bind("127.0.0.1:0").unwrap(), display.replace(':', "/tmp/.X11-unix/X"));
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            client.set_nodelay(true).unwrap();
            let (server, forged, is_off) = (UnixStream::connect(&socket).unwrap(), Forged::default(), is_off.clone());
            let back = (server.try_clone().unwrap(), client.try_clone().unwrap(), forged.clone());
            std::thread::spawn(move || requests(client, server, &forged, &is_off));
            std::thread::spawn(move || replies(back.0, back.1, &back.2));
        }
    });
    format!("127.0.0.1:{}", port - FIRST_X_PORT)
}

/// Reads until `packet` has `length` bytes.
fn fill(from: &mut impl Read, packet: &mut Vec<u8>, length: usize) -> Result<()> {
    let known = packet.len();
    packet.resize(length, 0);
    from.read_exact(&mut packet[known..])
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

fn requests(mut from: impl Read, mut to: impl Write, forged: &Forged, is_off: &AtomicBool) -> Result<()> {
    // The greeting, with no authorisation.
    std::io::copy(&mut (&mut from).take(12), &mut to)?;
    for sequence in (0..=u16::MAX).cycle().skip(1) {
        let mut packet = Vec::new();
        fill(&mut from, &mut packet, 4)?;
        let mut words = number(&packet[2..4]);
        if words == 0 {
            fill(&mut from, &mut packet, 8)?;
            words = number(&packet[4..8]);
        }
        fill(&mut from, &mut packet, 4 * words)?;
        let answer = match packet[..2] {
            [QUERY_EXTENSION_REQUEST, _] if packet.ends_with(b"DPMS") => Some([1, DPMS_OPCODE, 0, 0]),
            [DPMS_OPCODE, INFO_REQUEST] => Some([if is_off.load(Ordering::Relaxed) { 3 } else { 0 }, 0, 1, 0]),
            _ => None,
        };
        if let Some(answer) = answer {
            forged.lock().unwrap().insert(sequence, answer);
            packet = vec![GET_INPUT_FOCUS_REQUEST, 0, 1, 0];
        }
        to.write_all(&packet)?;
    }
    Ok(())
}

fn replies(mut from: impl Read, mut to: impl Write, forged: &Forged) -> Result<()> {
    let mut packet = Vec::new();
    fill(&mut from, &mut packet, 8)?;
    let mut length = 8 + 4 * number(&packet[6..8]);
    loop {
        fill(&mut from, &mut packet, length)?;
        to.write_all(&std::mem::take(&mut packet))?;
        fill(&mut from, &mut packet, 32)?;
        let (is_reply, is_long_event) = (packet[0] == 1, packet[0] == 35);
        length = 32 + if is_reply || is_long_event { 4 * number(&packet[4..8]) } else { 0 };
        if let Some(answer) = is_reply.then(|| forged.lock().unwrap().remove(&(number(&packet[2..4]) as u16))).flatten()
        {
            packet[8..12].copy_from_slice(&answer);
        }
    }
}
