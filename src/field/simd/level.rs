//! The instruction sets that this processor has.

use fearless_simd::Level;

#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    pub name: &'static str,
    pub level: Level,
}

impl InstructionSet {
    const PORTABLE: Self = Self { name: "portable", level: Level::fallback() };

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// The widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("AVX-512", Level::new().as_avx512().map(Level::Avx512)),
            ("AVX2", Level::new().as_avx2().map(Level::Avx2)),
            ("SSE4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
            ("SSE2", Level::new().as_sse2().map(Level::Sse2)),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("NEON", Level::new().as_neon().map(Level::Neon))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels: [(&str, Option<Level>); 0] = [];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).chain([Self::PORTABLE])
    }
}
