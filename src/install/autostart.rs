//! XDG's autostart files.

use std::path::PathBuf;

use super::{Change, read};
use crate::error::{Error, Result};
use crate::system::resident::Resident;

pub fn path(resident: Resident) -> Result<PathBuf> {
    let folder = dirs::config_dir().ok_or_else(|| Error::failure("this account has no home folder"))?;
    Ok(folder.join("autostart").join(format!("noisedrift-{}.desktop", resident.command())))
}

/// No `program` removes the file. Of one that is there, only the program's path changes: the user may
/// have added flags, or turned it off.
pub fn change(resident: Resident, program: Option<&str>) -> Result<Option<Change>> {
    let path = path(resident)?;
    let earlier = read(&path)?.and_then(|bytes| String::from_utf8(bytes).ok());
    Change::to_own_file(&path, program.map(|program| text(resident, program, earlier.as_deref()).into()))
}

fn text(resident: Resident, program: &str, earlier: Option<&str>) -> String {
    let (word, command) = (exec_word(program), resident.command());
    let moved = earlier.and_then(|earlier| {
        let (before, rest) = earlier.split_once("\nExec=\"")?;
        let (_, after) = rest.split_once(&format!("\" {command}")).filter(|(path, _)| !path.contains('\n'))?;
        Some(format!("{before}\nExec={word} {command}{after}"))
    });
    let name = if resident == Resident::Idle { "screensaver" } else { "wallpaper" };
    moved.unwrap_or(format!(
        "[Desktop Entry]\nType=Application\nName=Noisedrift {name}\nExec={word} {command}\nIcon=noisedrift\n"
    ))
}

/// Quoted as `Exec` wants it. The file's own escapes double each backslash.
fn exec_word(program: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '%' => "%%".into(),
        _ => letter.into(),
    };
    format!("\"{}\"", program.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_and_the_users_edits_outlast_a_move() {
        let first = text(Resident::Idle, "/my apps/100% $ure/noisedrift", None);
        assert!(first.contains("\nExec=\"/my apps/100%% \\\\$ure/noisedrift\" idle\n"), "{first}");
        let edited = first.replace(" idle\n", " idle --after 2m\nHidden=true\n");
        let moved = text(Resident::Idle, "/bin/noisedrift", Some(&edited));
        assert!(moved.contains("\nExec=\"/bin/noisedrift\" idle --after 2m\nHidden=true\n"), "{moved}");
    }
}
