//! Starting the wallpaper at login on macOS.

use std::path::{Path, PathBuf};

use super::as_text;
use crate::error::{Error, Result};
use crate::install::{Change, launch};
use crate::mode::Mode;
use crate::system::daemon::Daemon;

const LABEL: &str = "noisedrift.wallpaper";

pub fn path() -> Result<PathBuf> {
    let home = dirs::home_dir().ok_or_else(|| Error::failure("this account has no home folder"))?;
    Ok(home.join(format!("Library/LaunchAgents/{LABEL}.plist")))
}

pub fn changes(program: &Path, installs: bool) -> Result<Vec<Change>> {
    let agent = installs.then(|| as_text(program).map(agent)).transpose()?;
    let (file, daemon) = (Change::to_own_file(&path()?, agent.map(String::into_bytes))?, Daemon(Mode::Wallpaper));
    let process =
        if installs { (!daemon.is_running()).then(|| launch::start(daemon, program)) } else { launch::stop(daemon) };
    Ok(file.into_iter().chain(process).collect())
}

fn agent(program: &str) -> String {
    let program = program.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>{program}</string><string>wallpaper</string></array>
  <key>RunAtLoad</key><true/>
</dict>
</plist>
"#
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_path_stays_text() {
        let program = "/A & B/<it's>]]>/noisedrift";
        let text = super::agent(program);
        let agent = roxmltree::Document::parse(&text).unwrap();
        let array = agent.descendants().find(|node| node.has_tag_name("array")).unwrap();
        assert_eq!(array.children().filter_map(|word| word.text()).collect::<Vec<_>>(), [program, "wallpaper"]);
    }
}
