//! Lists the files that each command reads, so that none of its outputs replaces one.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Command, CommonArguments};
use crate::catalog::{DiskResolver, Entry};
use crate::error::Result;
use crate::export::inputs::Inputs;
use crate::scene::Scene;
use crate::settings::Kind;
use crate::system::files;
use crate::talk::Script;

/// What `bench --report` puts after a scene's name.
const REPORT_ENDINGS: [&str; 5] = [".svg", ".png", "-light.svg", "-light.png", ".csv"];

/// The files of `scene`, and those that the common flags name.
pub fn of_scene(common: &CommonArguments, scene: &Scene) -> Inputs {
    let mut inputs = of_flags(common);
    inputs.add("scene's file", scene.files.clone());
    inputs
}

pub fn check_report(common: &CommonArguments, scene: &Scene, folder: &Path) -> Result<()> {
    let inputs = of_scene(common, scene);
    REPORT_ENDINGS.iter().try_for_each(|ending| inputs.check_output(&folder.join(format!("{}{ending}", scene.name))))
}

/// A command with `--stats` may come to show any of the user's scenes, so all of them are inputs.
/// Files that cannot be read are reported later, by the command itself.
pub fn check_stats(Arguments { command, common, window, .. }: &Arguments) -> Result<()> {
    let (window, talk) = match command {
        Some(Command::Demo(demo)) => (&demo.window, demo.talk.as_deref()),
        Some(Command::Saver(saver)) => (&saver.screens.window, None),
        Some(Command::Idle(idle)) => (&idle.saver.screens.window, None),
        Some(Command::Wallpaper(wallpaper)) => (&wallpaper.window, None),
        _ => (window, None),
    };
    let Some(stats) = window.stats.as_deref().filter(|path| path.is_file()) else { return Ok(()) };
    let (mut inputs, catalog) = (of_flags(common), common.user_files().catalog());
    let playlist = window.playlist.iter().flatten().cloned();
    let mut scenes: Vec<PathBuf> = common.scene.clone().into_iter().chain(playlist).collect();
    if let Some(file) = common.settings_file() {
        let (stored, _) = file.read().unwrap_or_default();
        for (path, value) in stored.entries() {
            let texts = value.texts().iter();
            match path.key.kind {
                Kind::Scene | Kind::Playlist => {
                    scenes.extend(texts.map(|name| files::file_or_name(&file.path, name.as_ref())))
                }
                Kind::Palette | Kind::Palettes => {
                    inputs.add("palette", texts.filter_map(|text| DiskResolver(&file.path).palette_file(text)))
                }
                _ => {}
            }
        }
    }
    inputs.add("talk", talk.map(Path::to_owned));
    if let Some(script) = talk.and_then(|file| Script::load(file).ok()) {
        inputs.add("talk's file", script.files());
        scenes.extend(script.files().chain(script.scene.clone()));
    }
    let named: Vec<Entry> = scenes.iter().filter_map(|name| catalog.find(name).ok()).collect();
    for entry in named.iter().chain(&catalog.entries) {
        let files = entry.load().map_or_else(|_| Vec::from_iter(entry.file.clone()), |scene| scene.files);
        inputs.add("scene's file", files);
    }
    inputs.check_output(stats)
}

fn of_flags(common: &CommonArguments) -> Inputs {
    let mut inputs = Inputs::default();
    inputs.add("palette", common.palette.as_deref().and_then(|text| DiskResolver(Path::new("")).palette_file(text)));
    inputs.add("sound file", common.sound.clone().flatten());
    inputs.add("settings file", common.settings_file().into_iter().flat_map(|file| [file.tunings(), file.path]));
    inputs
}
