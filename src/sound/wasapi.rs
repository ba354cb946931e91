//! Recording the default output on Windows, which gives its samples to a program that opens it as an input.

use std::sync::mpsc::{RecvTimeoutError, sync_channel};

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{OutputRecording, TIMEOUT};
use crate::error::{Context, Error, Result};

const FAILED: &str = "cannot listen to the output";

fn default_output() -> Result<cpal::Device> {
    cpal::default_host().default_output_device().ok_or_else(|| Error::failure("there is no sound output"))
}

pub(super) fn record_default_output() -> Result<OutputRecording> {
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
    let read = move || {
        // The closure owns the stream, which would stop if it were dropped.
        let _stream = &stream;
        match packets.recv_timeout(TIMEOUT) {
            Err(RecvTimeoutError::Timeout) => Ok(None),
            packet => packet.context(FAILED)?.map(Some),
        }
    };
    let output = device.id().context(FAILED)?;
    let is_default = move || Ok(default_output()?.id().context(FAILED)? == output);
    Ok(OutputRecording { rate, read: Box::new(read), is_default: Box::new(is_default) })
}
