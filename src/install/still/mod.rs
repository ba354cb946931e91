//! Making a picture the desktop's own wallpaper, and putting the earlier one back.
//!
//! Each system's file lists the settings that this takes. One that the user has changed since is left alone.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use desktop::{can_span, has_a_picture_for_each_monitor, locks_over_a_picture};
#[cfg(target_os = "linux")]
use linux as desktop;
#[cfg(target_os = "macos")]
use macos as desktop;
#[cfg(windows)]
use windows as desktop;

use super::choice::{Choices, Setting};
use super::{Change, Job, make};
use crate::error::{Context, Error, Result};
use crate::mode::Mode;
use crate::settings::{SettingsFile, Sources};
use crate::system::daemon::Daemon;
use crate::system::files::{self, AtomicFile};
use crate::system::note;

/// How the names of all our pictures begin.
const PREFIX: &str = "noisedrift-still-";
/// Some desktops load a picture only when its name changes, so these take turns.
const PICTURES: [&str; 2] = ["noisedrift-still-1.png", "noisedrift-still-2.png"];
/// This file exists while the lock screen needs a picture, even if the wallpaper is live.
const FOR_LOCK_SCREEN: &str = "for-lock-screen";
/// With the first file `install` asks the running wallpaper for a picture. The second appears when that is over, and
/// holds the error, if there was one.
const REQUEST: &str = "request";
const OUTCOME: &str = "outcome.txt";
/// The longest that one picture may take.
pub const TIMEOUT: Duration = Duration::from_secs(300);

type Key = Rc<dyn Setting>;
/// A setting that names the picture, with its new value, and then those that say how that picture is shown.
type Group = Vec<(Key, String)>;

/// Where the next picture goes.
pub struct Layout {
    /// The monitors' names.
    pub monitors: Vec<String>,
    /// The indices of the monitors that have a picture of their own, in place of the main one.
    pub separate: Vec<usize>,
    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "no picture can span there"))]
    pub spans: bool,
    /// False if the wallpaper is live, so that only the lock screen needs a picture.
    #[cfg_attr(not(windows), expect(dead_code, reason = "most lock screens show the desktop's picture"))]
    pub is_on_desktop: bool,
}

/// What the desktop is to show.
struct Wanted<'a> {
    /// The main one.
    picture: &'a Path,
    layout: &'a Layout,
    on_lock_screen: bool,
}

#[cfg(not(windows))]
impl Wanted<'_> {
    /// Each monitor's name, and the path of its picture.
    fn on_monitors(&self) -> Result<Vec<(&str, String)>> {
        let path = |index, name| match self.layout.separate.contains(&index) {
            true => separate_picture(self.picture, name),
            false => self.picture.into(),
        };
        let monitors = self.layout.monitors.iter().map(String::as_str).enumerate();
        monitors.map(|(index, name)| Ok((name, as_text(&path(index, name))?.into()))).collect()
    }
}

/// The file of a monitor's own picture. It exists only while that monitor does not show the `main` one.
pub fn separate_picture(main: &Path, monitor: &str) -> PathBuf {
    main.with_extension(format!("{}.png", monitor.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")))
}

/// The folder of the pictures.
pub struct StillFolder(PathBuf);

impl StillFolder {
    pub fn usual() -> Result<Self> {
        Ok(Self(files::state_folder()?.join("still")))
    }

    /// The picture, on a desktop whose own settings are not changed.
    pub fn only_picture(&self) -> PathBuf {
        self.0.join(PICTURES[0])
    }

    pub fn is_for_lock_screen(&self) -> bool {
        self.0.join(FOR_LOCK_SCREEN).exists()
    }

    /// Whether `install` has asked for a picture since the last call. If so, the last picture's outcome is forgotten first.
    pub fn take_request(&self) -> bool {
        let request = self.0.join(REQUEST);
        request.exists() && {
            self.report(None);
            std::fs::remove_file(request).is_ok()
        }
    }

    /// Keeps the last picture's outcome, for `install` and `doctor`. `None` forgets it.
    pub fn report(&self, outcome: Option<&Result<()>>) {
        match outcome.map(|outcome| outcome.as_ref().err().map(Error::to_string).unwrap_or_default()) {
            Some(text) => _ = self.write(OUTCOME, &text),
            None => _ = std::fs::remove_file(self.0.join(OUTCOME)),
        }
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        with_retries(|| files::make_folder(&self.0).and_then(|()| files::write(&self.0.join(name), text)))
    }

    /// Of the last picture. `None` while the first is being drawn.
    pub(super) fn outcome(&self) -> Option<Result<()>> {
        let text = files::read_text(&self.0.join(OUTCOME)).ok()?;
        Some(if text.is_empty() { Ok(()) } else { Err(Error::Failure(text)) })
    }

    /// Has `draw` write the next pictures, and shows them. It is given a monitor's index, or `None` for the main picture.
    pub fn renew(&self, layout: &Layout, mut draw: impl FnMut(Option<usize>, AtomicFile) -> Result<()>) -> Result<()> {
        // Where the user's own configuration names the picture, it needs one name.
        let names = &PICTURES[..if desktop::place().is_some() { 2 } else { 1 }];
        let paths = names.iter().map(|name| self.0.join(name));
        let picture =
            paths.min_by_key(|path| path.metadata().and_then(|file| file.modified()).ok()).unwrap_or_default();
        let wanted = Wanted { picture: &picture, layout, on_lock_screen: self.is_for_lock_screen() };
        let choices = Choices::usual()?;
        #[cfg(windows)]
        if !layout.is_on_desktop {
            desktop::restore_desktop(&choices)?;
        }
        let groups = desktop::settings(&wanted)?;
        let pictures = || groups.iter().flat_map(|group| group.first()).map(|(key, _)| key);
        if !pictures().any(shows_ours) && pictures().any(|key| choices.is_overridden(key) == Ok(true)) {
            return Err(Error::failure(
                "you have chosen another wallpaper, and it stays; `noisedrift install --wallpaper` replaces it",
            ));
        }
        files::make_folder(&self.0)?;
        for (index, monitor) in layout.monitors.iter().enumerate() {
            match separate_picture(&picture, monitor) {
                own if layout.separate.contains(&index) => draw(Some(index), AtomicFile::new(&own)?)?,
                unused => _ = std::fs::remove_file(unused),
            }
        }
        draw(None, AtomicFile::new(&picture)?)?;
        if wanted.on_lock_screen && !self.is_for_lock_screen() {
            // The lock screen has been given its earlier picture meanwhile.
            return Ok(());
        }
        for group in &groups {
            for (index, (key, value)) in group.iter().enumerate() {
                match choices.is_overridden(key)? {
                    true if index == 0 => break,
                    true => {}
                    false => set(&choices, key, value)?,
                }
            }
        }
        Ok(())
    }

    /// Puts the earlier wallpaper back, and removes the pictures.
    pub fn restore(&self) -> Result<()> {
        self.restoring(None)?.into_iter().try_for_each(|change| (change.make)())
    }

    /// Like [`Self::restore`], for a wallpaper that goes on running and needs no picture now.
    pub fn restore_while_live(&self) -> Result<()> {
        self.restoring(Some(|_| true))?.into_iter().try_for_each(|change| (change.make)())?;
        if recorded(&Choices::usual()?).is_empty() {
            self.remove_pictures();
        }
        Ok(())
    }

    /// It leaves the files of an `install --lock-screen` that is under way, and otherwise removes the folder too.
    fn remove_pictures(&self) {
        let is_picture =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
        files::list(&self.0).filter(is_picture).for_each(|picture| _ = std::fs::remove_file(picture));
        self.report(None);
        let _ = std::fs::remove_dir(&self.0);
    }

    /// The running wallpaper may restore some of it first, so each change looks again when it is made. With
    /// `only`, it restores just the settings with such names, and keeps the pictures.
    fn restoring(&self, only: Option<fn(&str) -> bool>) -> Result<Vec<Change>> {
        let (choices, mut changes, mut is_complete) = (Choices::usual()?, Vec::new(), only.is_none());
        for key in recorded(&choices).into_iter().filter(|key| only.is_none_or(|is_meant| is_meant(&key.name()))) {
            match choices.restore(key.clone()) {
                Ok(planned) => changes.extend(planned.map(|Change { what, .. }| Change {
                    what,
                    make: Box::new(move || with_retries(|| make(Choices::usual()?.restore(key.clone())?))),
                })),
                // It may belong to another desktop, or to a monitor that is unplugged.
                Err(cause) => {
                    note(format_args!("cannot put {} back now: {cause}", key.name()));
                    is_complete = false;
                }
            }
        }
        let folder = self.0.clone();
        changes.extend((is_complete && folder.exists()).then(|| Change {
            what: format!("remove {}", folder.display()),
            make: Box::new(move || {
                with_retries(|| match std::fs::remove_dir_all(&folder) {
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
                    outcome => outcome.context(format_args!("cannot remove {}", folder.display())),
                })
            }),
        }));
        Ok(changes)
    }

    fn leaving_lock_screen(&self) -> Result<Vec<Change>> {
        let what = "stop keeping a still picture for the lock screen".into();
        let Some(marker) = Change::to_file(what, &self.0.join(FOR_LOCK_SCREEN), None)? else { return Ok(Vec::new()) };
        let restoring =
            if is_chosen() { self.restoring(Some(desktop::is_of_lock_screen)) } else { self.restoring(None) };
        Ok([marker].into_iter().chain(restoring?).collect())
    }

    /// Waits until the running wallpaper has set a picture. One that has just started does so without being asked.
    fn await_picture(&self, must_ask: bool) -> Result<()> {
        if must_ask {
            self.write(REQUEST, "")?;
        }
        let started = Instant::now();
        while Daemon(Mode::Wallpaper).is_running() && started.elapsed() < TIMEOUT {
            // Until the request is taken, any outcome is that of an earlier picture.
            if !self.0.join(REQUEST).exists()
                && let Some(outcome) = self.outcome()
            {
                return outcome.context("the still wallpaper is not shown");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Err(Error::failure("the still wallpaper is not shown; run `noisedrift wallpaper` to see why"))
    }
}

/// For work on files that the running wallpaper may be removing at the same moment, or that Windows keeps locked while
/// another program reads them.
fn with_retries(work: impl Fn() -> Result<()>) -> Result<()> {
    [100, 400].into_iter().fold(work(), |outcome, pause_ms| {
        outcome.or_else(|_| {
            std::thread::sleep(Duration::from_millis(pause_ms));
            work()
        })
    })
}

fn set(choices: &Choices, key: &Key, value: &str) -> Result<()> {
    let Some(change) = choices.set(key.clone(), value)? else { return choices.adopt(key, value) };
    let before = key.read()?;
    (change.make)().inspect_err(|_| {
        // A first value that never took effect would look as if the user had changed it. But if the user has just done
        // that, the record must stay, or the next picture would replace their choice.
        if key.read() == Ok(before) && choices.is_overridden(key) == Ok(true) {
            let _ = choices.restore(key.clone()).and_then(make);
        }
    })
}

fn recorded(choices: &Choices) -> Vec<Key> {
    choices.recorded("").iter().filter_map(|name| desktop::setting_named(name)).collect()
}

fn shows_ours(key: &Key) -> bool {
    key.read().ok().flatten().is_some_and(|value| value.contains(PREFIX))
}

fn is_shown(choices: &Choices, place: &str) -> bool {
    recorded(choices).iter().any(|key| key.name().starts_with(place) && shows_ours(key))
}

/// Whether the settings and this desktop make the wallpaper a still one.
pub fn is_chosen() -> bool {
    Sources::new(SettingsFile::usual_values(), Mode::Wallpaper).settings().is_still()
}

/// Adds the still wallpaper's changes to the `others` of a job for the wallpaper, which start or end its process.
pub(super) fn with_changes(job: Job, others: Vec<Change>) -> Result<Vec<Change>> {
    let (folder, choices) = (StillFolder::usual()?, Choices::usual()?);
    if job.is_only_for_lock_screen() {
        return Ok(others.into_iter().chain(folder.leaving_lock_screen()?).collect());
    }
    if !job.installs {
        return Ok(others.into_iter().chain(folder.restoring(None)?).collect());
    }
    let is_for_lock_screen = job.lock_screen && desktop::locks_over_a_picture();
    if !is_chosen() && !is_for_lock_screen && !folder.is_for_lock_screen() {
        return Ok(others);
    }
    #[cfg(windows)]
    if is_for_lock_screen {
        desktop::check_lock_screen()?;
    }
    let marker = (is_for_lock_screen && !folder.is_for_lock_screen()).then(|| Change {
        what: "keep a still picture for the lock screen".into(),
        make: Box::new(|| StillFolder::usual()?.write(FOR_LOCK_SCREEN, "")),
    });
    let mut changes = Vec::from_iter(marker);
    for key in recorded(&choices).into_iter().filter(|key| choices.is_overridden(key) == Ok(true)) {
        let what = format!("make your new value of {} the one to put back", key.name());
        // The running wallpaper may remove the record first, or replace it with that of a new picture.
        let forget = move || {
            let choices = Choices::usual()?;
            if choices.is_overridden(&key)? { make(choices.forget(&key)) } else { Ok(()) }
        };
        changes.push(Change { what, make: Box::new(move || with_retries(forget)) });
    }
    let (is_running, has_changes) = (Daemon(job.mode).is_running(), !changes.is_empty());
    changes.extend(others);
    #[cfg(target_os = "linux")]
    if crate::system::display::name().is_none() {
        return Ok(changes);
    }
    #[cfg(not(windows))]
    let places = [desktop::place()];
    #[cfg(windows)]
    let places = [desktop::place().filter(|_| is_chosen()), is_for_lock_screen.then_some(desktop::LOCK_SCREEN)];
    let places: Vec<_> =
        places.into_iter().flatten().filter(|place| has_changes || !is_shown(&choices, place)).collect();
    changes.extend((!places.is_empty()).then(|| Change {
        what: format!("record {}, and set it to a picture in {}", places.join(" and "), folder.0.display()),
        make: Box::new(move || folder.await_picture(is_running)),
    }));
    Ok(changes)
}

/// What the user should know after `install --wallpaper`.
pub(super) fn advice(job: Job) -> Vec<String> {
    let (is_still, is_for_lock_screen) = (is_chosen(), job.lock_screen && desktop::locks_over_a_picture());
    let hides_icons = crate::platform::desktop::live_wallpaper_hides_icons();
    let kind = match (is_still, hides_icons) {
        (true, true) => Some(
            "It is a still picture, renewed every few minutes, because a live one would hide the desktop's icons; `noisedrift set wallpaper_still false` makes it live.",
        ),
        (true, false) => Some("It is a still picture, renewed every few minutes."),
        (false, true) => Some("It hides the desktop's icons; `noisedrift set wallpaper_still true` keeps them."),
        (false, false) => None,
    };
    let by_hand = (is_still || is_for_lock_screen).then(advice_on_picture).flatten();
    [kind.map(String::from), by_hand].into_iter().flatten().collect()
}

/// `None` on a desktop whose own picture we can set.
pub(super) fn advice_on_picture() -> Option<String> {
    let is_unknown = desktop::place().is_none() && !crate::platform::desktop::is_plasma_6();
    let picture = StillFolder::usual().ok().filter(|_| is_unknown)?.only_picture();
    let advice = "noisedrift cannot set this desktop's own picture. Give your wallpaper or lock program this file:";
    Some(format!("{advice}\n    {}", picture.display()))
}

/// For `doctor`. `None` if no still picture is wanted.
pub(super) fn status() -> Option<String> {
    let folder = StillFolder::usual().ok()?;
    let purpose =
        if is_chosen() { "the wallpaper" } else { folder.is_for_lock_screen().then_some("the lock screen")? };
    let problem =
        folder.outcome().and_then(Result::err).map(|problem| format!("; not renewed: {problem}")).unwrap_or_default();
    Some(format!("for {purpose}, in {}{problem}", folder.0.display()))
}

impl Setting for Key {
    fn name(&self) -> String {
        (**self).name()
    }

    fn read(&self) -> Result<Option<String>> {
        (**self).read()
    }

    fn write(&self, value: Option<&str>) -> Result<()> {
        (**self).write(value)
    }

    fn default(&self) -> Option<String> {
        (**self).default()
    }
}

fn as_text(picture: &Path) -> Result<&str> {
    let text = picture.to_str().filter(|text| !text.contains(char::is_control));
    text.ok_or_else(|| Error::in_file(picture, "this name has a character that the desktop cannot store"))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Each write fails, and leaves the second value in force.
    struct Failing(RefCell<&'static str>, &'static str);

    impl Setting for Failing {
        fn name(&self) -> String {
            "picture".into()
        }

        fn read(&self) -> Result<Option<String>> {
            Ok(Some(self.0.borrow().to_string()))
        }

        fn write(&self, _: Option<&str>) -> Result<()> {
            self.0.replace(self.1);
            Err(Error::failure("it did not read back"))
        }
    }

    #[test]
    fn a_live_wallpaper_removes_its_pictures_but_not_the_files_of_an_install_that_is_under_way() {
        let parent = tempfile::tempdir().unwrap();
        let folder = StillFolder(parent.path().join("still"));
        let mut kept = vec![FOR_LOCK_SCREEN, REQUEST];
        for name in [PICTURES[0], PICTURES[1], OUTCOME].iter().chain(&kept) {
            folder.write(name, "").unwrap();
        }
        while let Some(name) = kept.last() {
            folder.remove_pictures();
            assert_eq!(files::list(&folder.0).count(), kept.len());
            std::fs::remove_file(folder.0.join(name)).unwrap();
            kept.pop();
        }
        folder.remove_pictures();
        assert!(!folder.0.exists());
    }

    #[test]
    fn a_choice_that_the_user_makes_during_our_write_counts_as_theirs_and_a_refused_write_does_not() {
        for (afterwards, is_users) in [("old", false), ("the user's", true)] {
            let folder = tempfile::tempdir().unwrap();
            let choices = Choices::in_folder(folder.path().join("replaced"));
            let key: Key = Rc::new(Failing("old".into(), afterwards));
            assert!(set(&choices, &key, "ours").is_err());
            assert_eq!(choices.is_overridden(&key), Ok(is_users));
        }
    }
}
