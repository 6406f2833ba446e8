//! Playing a sound through PulseAudio's protocol, which PipeWire serves too. It needs no library.

use std::io::{BufReader, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use deskimp_core::alerts::{SAMPLE_RATE, Sound};
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use pulseaudio::protocol::stream::BufferAttr;
use pulseaudio::protocol::{
    self, AuthParams, AuthReply, ChannelMap, Command, CommandReply, CommandTag,
    CreatePlaybackStreamReply, PlaybackStreamParams, Prop, Props, SampleFormat, SampleSpec,
    SetClientNameReply, TagStructReader,
};

/// How long the server may stay silent.
const TIMEOUT: Duration = Duration::from_secs(8);

/// Plays a sound, and returns once it has ended.
pub fn play_sound(sound: Sound) -> anyhow::Result<()> {
    let (mut server, pcm) = (SoundServer::connect()?, sound.pcm());
    let mut props = Props::new();
    props.set(Prop::MediaName, c"Alert");
    // The desktop's volume for system sounds applies to this role.
    props.set(Prop::MediaRole, c"event");
    let parameters = PlaybackStreamParams {
        sample_spec: SampleSpec {
            format: SampleFormat::S16Le,
            channels: 1,
            sample_rate: SAMPLE_RATE,
        },
        channel_map: ChannelMap::mono(),
        // The buffer holds the whole sound, so a busy machine can't make it stutter.
        buffer_attr: BufferAttr { target_length: pcm.len() as u32, ..BufferAttr::default() },
        props,
        ..PlaybackStreamParams::default()
    };
    let stream: CreatePlaybackStreamReply = server
        .call(&Command::CreatePlaybackStream(parameters))
        .context("the sound server has no output")?;
    protocol::write_memblock(server.socket.get_mut(), stream.channel, &pcm, 0)?;
    server.send(&Command::DrainPlaybackStream(stream.channel))?;
    server.wait_for_reply()
}

/// `doctor`'s line for sound.
pub fn check_sound() -> Diagnostic {
    match SoundServer::connect() {
        Ok(_) => Diagnostic::ok(Topic::Sound, "PipeWire or PulseAudio is running"),
        Err(error) => Diagnostic::limited(Topic::Sound, format!("alerts are silent: {error:#}")),
    }
}

/// A connection to the sound server.
struct SoundServer {
    socket: BufReader<UnixStream>,
    version: u16,
    sequence: u32,
}

impl SoundServer {
    fn connect() -> anyhow::Result<Self> {
        const ABSENT: &str = "neither PipeWire's pipewire-pulse nor PulseAudio is running";
        let socket = UnixStream::connect(pulseaudio::socket_path_from_env().context(ABSENT)?);
        let socket = socket.context(ABSENT)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        let version = protocol::MAX_VERSION;
        let mut server = Self { socket: BufReader::new(socket), version, sequence: 0 };
        // The server wants a cookie of this length even where it trusts the user without one.
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let cookie = cookie.unwrap_or_else(|| vec![0; 256]);
        let auth = AuthParams { version, supports_shm: false, supports_memfd: false, cookie };
        let reply: AuthReply =
            server.call(&Command::Auth(auth)).context("the sound server did not let us in")?;
        server.version = version.min(reply.version);
        let mut props = Props::new();
        props.set(Prop::ApplicationName, c"deskimp");
        server.call::<SetClientNameReply>(&Command::SetClientName(props))?;
        Ok(server)
    }

    fn send(&mut self, command: &Command) -> anyhow::Result<()> {
        self.sequence += 1;
        let socket = self.socket.get_mut();
        Ok(protocol::write_command_message(socket, self.sequence, command, self.version)?)
    }

    fn call<T: CommandReply>(&mut self, command: &Command) -> anyhow::Result<T> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }

    /// Waits for the reply to the last command, and skips the news of the stream that comes first.
    fn wait_for_reply(&mut self) -> anyhow::Result<()> {
        loop {
            let length = protocol::read_descriptor(&mut self.socket)?.length;
            let mut packet = Vec::new();
            self.socket.by_ref().take(length.into()).read_to_end(&mut packet)?;
            ensure!(packet.len() == length as usize, "the sound server has gone");
            match TagStructReader::new(&mut packet.as_slice(), self.version).read_enum()? {
                CommandTag::Reply => return Ok(()),
                CommandTag::Error => bail!("the sound server stopped the sound"),
                _ => {}
            }
        }
    }
}
