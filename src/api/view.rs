use super::Error;
use crate::frame::{self, MAX_SIDE};

/// A rectangle of pixels on a canvas. Parts of one canvas join without a seam.
///
/// ```
/// use noisedrift::{Error, View};
///
/// let canvas = View::new(3840, 2160)?;
/// let right_half = canvas.part(1920, 0, 1920, 2160)?;
/// assert!(matches!(right_half.part(1, 0, 1920, 1), Err(Error::InvalidView(_))));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View(pub(super) frame::View);

impl View {
    /// A whole canvas, of 1 to 16384 pixels a side. A scene's frequencies are per canvas height.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Ok(Self(frame::View::whole([width, height])));
        }
        Err(Error::InvalidView(format!("each side must be from 1 to {MAX_SIDE}, not {width}x{height}")))
    }

    /// The part of this view whose top left pixel is `x` to the right of this one's, and `y` below.
    pub fn part(self, x: u32, y: u32, width: u32, height: u32) -> Result<Self, Error> {
        let frame::View { canvas, origin: [left, top], size: [across, down] } = self.0;
        let fits = |start: u32, length: u32, side: u32| length > 0 && start < side && length <= side - start;
        if fits(x, width, across) && fits(y, height, down) {
            return Ok(Self(frame::View { canvas, origin: [left + x, top + y], size: [width, height] }));
        }
        Err(Error::InvalidView(format!("{width}x{height} at {x}, {y} is not a part of {across}x{down}")))
    }
}
