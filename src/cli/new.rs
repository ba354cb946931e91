//! The `new` command: a scene and a look to start from.

use std::path::PathBuf;

use super::arguments::{CommonArguments, NewArguments};
use super::print;
use crate::catalog::starter_naming;
use crate::editor::place_for;
use crate::error::{Error, Result};
use crate::settings::{Value, keys};
use crate::system::files;

const GUIDE: &str = include_str!("../../assets/look-guide.wgsl");
const STARTER_LOOK: &str = include_str!("../../assets/starter.wgsl");

pub fn run(common: &CommonArguments, NewArguments { name, from }: &NewArguments) -> Result<()> {
    let is_path = name.components().count() > 1 || files::extension(name) == "toml";
    let scene_path = match is_path {
        true if files::extension(name) == "toml" => name.clone(),
        true => name.with_added_extension("toml"),
        false => place_for(&common.user_files(), &name.to_string_lossy())?,
    };
    let look_path = scene_path.with_extension("wgsl");
    let look_name = look_path.file_name().and_then(|name| name.to_str());
    let look_name = look_name.ok_or_else(|| Error::input("a scene's name must be Unicode text"))?;
    if let Some(taken) = [&scene_path, &look_path].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::Input(format!("{} is there already; choose another name", taken.display())));
    }
    let (scene, look) = match from.as_ref().or(common.scene.as_ref()) {
        Some(from) => {
            let scene = common.flags(&Default::default()).with(keys::SCENE, Some(Value::text(from))).load_scene()?;
            (scene.to_toml_naming(look_name), scene.look.source.trim_start_matches(GUIDE).to_owned())
        }
        None => (starter_naming(look_name), STARTER_LOOK.into()),
    };
    scene_path.parent().map_or(Ok(()), files::make_folder)?;
    files::create(&look_path, GUIDE.to_owned() + &look)?;
    files::create(&scene_path, scene)?;
    let shown: PathBuf = if is_path { scene_path.clone() } else { name.clone() };
    let [scene_path, look_path] = [scene_path.display(), look_path.display()];
    print(format_args!("{scene_path}\n{look_path}\n"))?;
    crate::system::note(format_args!(
        "`noisedrift --scene {shown:?}` shows it, and follows both files as you save them"
    ));
    Ok(())
}
