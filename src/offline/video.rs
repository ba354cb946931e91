//! Encoding video through the `ffmpeg` program.

use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::error::{Context, Error, Result};
use crate::system::note;

/// Untagged video is shown with whatever matrix and curve a player guesses. These make it decode
/// to the sRGB of the PNG.
const TO_TAGGED_YUV: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
/// A GIF's delays are whole hundredths of a second, and players slow down any below two.
const FASTEST_GIF: f64 = 50.0;
/// For the encoders that cannot aim at a quality.
const BITS_A_PIXEL: f64 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Mp4,
    Webm,
    Gif,
}

impl Format {
    const NAMED: [(&str, Self); 3] = [("mp4", Self::Mp4), ("webm", Self::Webm), ("gif", Self::Gif)];

    pub fn named(extension: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|(name, _)| *name == extension).map(|(_, format)| format)
    }

    pub fn usual_fps(self) -> f64 {
        if self == Self::Gif { 25.0 } else { 60.0 }
    }

    /// Each one's name and then its options, the best first. Fedora's ffmpeg has no libx264.
    fn encoders(self) -> &'static [&'static str] {
        match self {
            Self::Mp4 => {
                &["libx264 -crf 16", "libopenh264 -b:v BITS", "h264_videotoolbox -b:v BITS", "h264_mf -b:v BITS"]
            }
            Self::Webm => &["libvpx-vp9 -crf 20 -b:v 0 -cpu-used 3 -row-mt 1"],
            Self::Gif => &["gif"],
        }
    }

    /// `listing` is what `ffmpeg -encoders` prints.
    fn encoder(self, listing: &str) -> Result<&'static str> {
        let has =
            |encoder: &&str| listing.lines().any(|line| line.split_whitespace().nth(1) == encoder.split(' ').next());
        // An ffmpeg that lists nothing says why when it is run.
        self.encoders().iter().copied().find(|encoder| listing.is_empty() || has(encoder)).ok_or_else(|| {
            let working = Self::NAMED.iter().filter(|(_, format)| format.encoders().iter().any(has));
            let others: String = working.map(|(name, _)| format!(".{name} or ")).collect();
            let wanted = self.encoders()[0].split(' ').next().unwrap_or_default();
            Error::Failure(format!("this ffmpeg has no {wanted}, nor an encoder to stand in; write {others}%04d.png"))
        })
    }

    fn arguments(self) -> [&'static str; 2] {
        match self {
            Self::Mp4 => [TO_TAGGED_YUV, "-movflags +faststart -f mp4"],
            Self::Webm => [TO_TAGGED_YUV, "-f webm"],
            // A palette for each frame: one for the whole film would hold all of it in memory.
            Self::Gif => [
                "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4",
                "-loop 0 -f gif",
            ],
        }
    }
}

/// Dropping it stops ffmpeg.
pub struct Encoder {
    ffmpeg: Child,
    /// A file and not a pipe, which could fill up while we are writing frames.
    messages: std::fs::File,
}

impl Encoder {
    pub fn start(format: Format, [width, height]: [u32; 2], fps: f64, output: &Path) -> Result<Self> {
        if format != Format::Gif && (width % 2 == 1 || height % 2 == 1) {
            return Err(Error::Input(format!("--size {width}x{height}: MP4 and WebM need an even width and height")));
        }
        if format == Format::Gif && fps > FASTEST_GIF {
            note(format_args!("most players slow down a GIF of more than {FASTEST_GIF} frames a second"));
        }
        let listing = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).output().map(|output| output.stdout);
        let bits = (BITS_A_PIXEL * f64::from(width) * f64::from(height) * fps).clamp(1e5, 2e8).round();
        let encoder =
            format.encoder(&String::from_utf8_lossy(&listing.unwrap_or_default()))?.replace("BITS", &bits.to_string());
        let messages = tempfile::tempfile().context("cannot make a temporary file")?;
        // The prefix keeps a name with a colon or a leading dash a file name.
        let mut target = std::ffi::OsString::from("file:");
        target.push(output);
        let started = Command::new("ffmpeg")
            .args(format!("-v error -y -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i pipe:0").split(' '))
            .args(["-fflags", "+bitexact", "-flags:v", "+bitexact", "-c:v"])
            .args(encoder.split(' '))
            .args(format.arguments().iter().flat_map(|arguments| arguments.split(' ')))
            .arg(target)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(messages.try_clone().context("cannot make a temporary file")?)
            .spawn();
        match started {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::failure(
                "video needs the ffmpeg program, which is not on the PATH; install it, or write pictures with -o %04d.png",
            )),
            started => Ok(Self { ffmpeg: started.context("cannot start ffmpeg")?, messages }),
        }
    }

    pub fn push(&mut self, rgb: &[u8]) -> Result<()> {
        match self.ffmpeg.stdin.as_mut().map(|input| input.write_all(rgb)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err(Error::failure("ffmpeg ended before the last frame"))),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()
    }

    fn wait(&mut self) -> Result<()> {
        let status = self.ffmpeg.wait().context("lost ffmpeg")?;
        if status.success() {
            return Ok(());
        }
        let mut said = String::new();
        // The status alone is still worth reporting.
        let _ = self.messages.rewind().and_then(|()| self.messages.read_to_string(&mut said));
        Err(Error::Failure(format!("ffmpeg failed ({status}): {}", said.trim())))
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_libx264_another_encoder_stands_in_or_the_formats_that_work_are_named() {
        let free = " V....D gif     GIF\n V....D libvpx-vp9   libvpx VP9\n V....D libx264rgb   libx264 RGB\n";
        let error = Format::Mp4.encoder(free).unwrap_err().to_string();
        assert!(error.ends_with("write .webm or .gif or %04d.png"), "{error}");
        assert_eq!(Format::Mp4.encoder(&format!("{free} V....D libopenh264  OpenH264")), Ok("libopenh264 -b:v BITS"));
    }
}
