//! Recording the default output through its monitor source, from PulseAudio or PipeWire.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, CommandReply, SampleFormat, SampleSpec};

use super::{OutputRecording, STEPS, TIMEOUT};
use crate::error::{Context, Error, Result};

const RATE: u32 = 48_000;
const STEP_BYTES: u32 = 4 * RATE / STEPS;
const FAILED: &str = "the sound server failed";
const ANSWER_TIME: Duration = Duration::from_secs(3);

struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
}

impl Connection {
    fn open() -> Result<Self> {
        let path =
            pulseaudio::socket_path_from_env().ok_or_else(|| Error::failure("there is no PulseAudio or PipeWire"))?;
        let socket = UnixStream::connect(path).context("cannot reach the sound server")?;
        socket.set_read_timeout(Some(ANSWER_TIME)).context(FAILED)?;
        let mut connection = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        // A server that checks only the user's id still requires a cookie of this length.
        let cookie = cookie.unwrap_or(vec![0; 256]);
        let greeting =
            protocol::AuthParams { version: connection.version, supports_shm: false, supports_memfd: false, cookie };
        connection.version =
            connection.ask::<protocol::AuthReply>(Command::Auth(greeting))?.version.min(connection.version);
        let mut about = protocol::Props::new();
        about.set(protocol::Prop::ApplicationName, c"noisedrift");
        connection.ask::<protocol::SetClientNameReply>(Command::SetClientName(about))?;
        Ok(connection)
    }

    fn ask<T: CommandReply>(&mut self, command: Command) -> Result<T> {
        protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version).context(FAILED)?;
        protocol::read_reply_message(&mut self.socket, self.version).map(|(_, reply)| reply).context(FAILED)
    }

    fn default_monitor(&mut self) -> Result<std::ffi::CString> {
        let default = protocol::GetSinkInfo { index: None, name: Some(protocol::DEFAULT_SINK.into()) };
        let output: protocol::SinkInfo = self.ask(Command::GetSinkInfo(default))?;
        output.monitor_source_name.ok_or_else(|| Error::failure("the default output has no monitor"))
    }

    /// `None` if nothing came in time.
    fn read_samples(&mut self) -> Result<Option<Vec<f32>>> {
        let socket = &mut self.socket;
        socket.get_ref().set_read_timeout(Some(TIMEOUT)).context(FAILED)?;
        match socket.fill_buf() {
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return Ok(None),
            outcome => outcome.map(drop).and(socket.get_ref().set_read_timeout(Some(ANSWER_TIME))).context(FAILED)?,
        }
        let (packet, mut bytes) = (protocol::read_descriptor(socket).context(FAILED)?, Vec::new());
        socket.take(packet.length.into()).read_to_end(&mut bytes).context(FAILED)?;
        if packet.channel != u32::MAX {
            return Ok(Some(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()));
        }
        match Command::read_tag_prefixed(&mut &bytes[..], self.version) {
            Ok((_, Command::RecordStreamKilled(_) | Command::RecordStreamMoved(_))) => {
                Err(Error::failure("the output has gone"))
            }
            _ => Ok(Some(Vec::new())),
        }
    }
}

pub(super) fn record_default_output() -> Result<OutputRecording> {
    // There are two connections, so that the answers to questions never arrive among the samples.
    let (mut questions, mut samples) = (Connection::open()?, Connection::open()?);
    let monitor = questions.default_monitor()?;
    let mut request = protocol::RecordStreamParams {
        source_name: Some(monitor.clone()),
        sample_spec: SampleSpec { format: SampleFormat::Float32Le, channels: 1, sample_rate: RATE },
        channel_map: protocol::ChannelMap::mono(),
        ..Default::default()
    };
    request.buffer_attr.fragment_size = STEP_BYTES;
    request.buffer_attr.max_length = 20 * STEP_BYTES;
    request.flags.adjust_latency = true;
    request.flags.no_inhibit_auto_suspend = true;
    // When an output is unplugged, the server would otherwise move us to the microphone.
    request.flags.no_move = true;
    samples.ask::<protocol::CreateRecordStreamReply>(Command::CreateRecordStream(request))?;
    let is_default = Box::new(move || Ok(questions.default_monitor()? == monitor));
    Ok(OutputRecording { rate: RATE, read: Box::new(move || samples.read_samples()), is_default })
}
