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
}

impl Field {
    pub fn finest_frequency(&self) -> f64 {
        self.frequency * self.lacunarity.powi(self.octaves as i32 - 1)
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
