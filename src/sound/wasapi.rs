//! The default output, which Windows plays back to whoever opens it as an input.

use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use crate::error::{Context, Error, Result};

const FAILED: &str = "cannot listen to the output";

pub struct Tap {
    _stream: cpal::Stream,
    output: cpal::DeviceId,
    rate: u32,
    packets: Receiver<Result<Vec<f32>>>,
    patience: Duration,
}

fn default_output() -> Result<cpal::Device> {
    cpal::default_host().default_output_device().ok_or_else(|| Error::failure("there is no sound output"))
}

impl Tap {
    pub fn open(patience: Duration) -> Result<Self> {
        let (device, (sender, packets)) = (default_output()?, sync_channel(20));
        let config = device.default_output_config().context(FAILED)?.config();
        let (channels, rate, failing) = (usize::from(config.channels.max(1)), config.sample_rate, sender.clone());
        let take = move |samples: &[f32], _: &cpal::InputCallbackInfo| {
            let mixed = samples.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32);
            let _ = sender.try_send(Ok(mixed.collect()));
        };
        let fail = move |cause: cpal::Error| {
            // The stream keeps running after these. Windows reports an `Xrun` for any gap in the samples.
            if !matches!(cause.kind(), ErrorKind::Xrun | ErrorKind::RealtimeDenied | ErrorKind::DeviceChanged) {
                let _ = failing.try_send(Err(Error::failure(cause)));
            }
        };
        let stream = device.build_input_stream(config, take, fail, None).context(FAILED)?;
        stream.play().context(FAILED)?;
        Ok(Self { _stream: stream, output: device.id().context(FAILED)?, rate, packets, patience })
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// `None` if nothing came in time, as when nothing is playing.
    pub fn read(&mut self) -> Result<Option<Vec<f32>>> {
        match self.packets.recv_timeout(self.patience) {
            Err(std::sync::mpsc::RecvTimeoutError::Timeout) => Ok(None),
            packet => packet.context(FAILED)?.map(Some),
        }
    }

    pub fn is_default(&mut self) -> Result<bool> {
        Ok(default_output()?.id().context(FAILED)? == self.output)
    }
}
