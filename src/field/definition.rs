//! The numbers that define one field.

pub const MAX_FIELDS: usize = 8;
pub const MAX_OCTAVES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Option<String>,
    pub fractal: Fractal,
    /// Lattice cells per canvas height.
    pub frequency: f64,
    pub octaves: usize,
    pub lacunarity: f64,
    pub persistence: f64,
    pub speed: f64,
    pub drift: [f64; 2],
    pub stretch: [f64; 2],
    pub offset: [f64; 3],
    pub warp: Option<Warp>,
    /// How far ahead of the camera it is computed, where it lies on the ground.
    pub reach: f64,
}

impl Field {
    pub fn finest_frequency(&self) -> f64 {
        self.frequency * self.lacunarity.powi(self.octaves as i32 - 1)
    }

    /// A coordinate in each octave's cells. It is scaled in the crate's order, so that large ones
    /// round as they do there.
    pub(super) fn in_each_octave(&self, coordinate: f64) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(coordinate * self.frequency), |cells| Some(cells * self.lacunarity))
            .take(self.octaves)
    }

    /// Each octave's weight, with the crate's normalisation multiplied in. For clamped octave values v:
    ///
    /// - fBm is `Σ a·v`;
    /// - billow is `Σ a·|v| - 1`;
    /// - ridged is `Σ a·Π(1 - |v|)² - 1`, the product running over this octave and the coarser ones.
    pub(super) fn amplitudes(&self) -> impl Iterator<Item = f64> {
        let (count, persistence) = (self.octaves as i32, self.persistence);
        let total: f64 = (0..count).map(|octave| persistence.powi(octave)).sum();
        let (first, ratio) = match self.fractal {
            Fractal::Fbm => (1.0 / total, persistence),
            Fractal::Billow => (2.0 / total, persistence),
            Fractal::Ridged => {
                // The crate's divisor runs one octave further than its sum does.
                let (mut signal, mut divisor) = (1.0, 1.0);
                for octave in 1..=count {
                    signal = (signal / 2f64.powi(octave)).min(1.0) * persistence.powi(octave);
                    divisor += signal;
                }
                (2.0 / divisor, persistence / 2.0)
            }
        };
        (0..count).map(move |octave| first * ratio.powi(octave))
    }
}

impl Default for Field {
    fn default() -> Self {
        Self {
            name: None,
            fractal: Fractal::Fbm,
            frequency: 2.0,
            octaves: 4,
            lacunarity: 2.0,
            persistence: 0.5,
            speed: 0.05,
            drift: [0.0; 2],
            stretch: [1.0; 2],
            offset: [0.0; 3],
            warp: None,
            reach: 40.0,
        }
    }
}

/// The discriminants are the shaders' constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Fractal {
    #[default]
    Fbm = 0,
    Billow = 1,
    Ridged = 2,
}

impl Fractal {
    pub const ALL: [Self; 3] = [Self::Fbm, Self::Billow, Self::Ridged];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fbm => "fbm",
            Self::Billow => "billow",
            Self::Ridged => "ridged",
        }
    }
}

/// Displaces a field by the values of earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    /// The index of the field that pushes along x, and along y.
    pub sources: [Option<usize>; 2],
    pub strength: f64,
}

impl Warp {
    /// The source field and the strength for each axis. An axis without a source gets the other axis's, with strength
    /// 0.
    pub fn pushes(self) -> [(usize, f64); 2] {
        let any = self.sources[0].or(self.sources[1]).unwrap_or(0);
        self.sources.map(|source| source.map_or((any, 0.0), |source| (source, self.strength)))
    }
}
