//! Any sequence of changes from the app, from `set` and from a text editor loses no key and no comment.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;

use crate::settings::KeyPath;
use crate::testing::window::*;

/// Two values for a key of each kind, as they would be typed.
const VALUES: [(&str, [&str; 2]); 9] = [
    ("zoom", ["2", "0.75"]),
    ("dwell", ["30", "90"]),
    ("playlist", ["ink,silk", "silk"]),
    ("timings", ["line", "false"]),
    ("saver_shuffle", ["true", "false"]),
    ("saver_monitors", ["each", "clone"]),
    ("wallpaper_scene", ["sea", "flow"]),
    ("dark.zoom", ["1", "1.5"]),
    ("light.playlist", ["all", "ink"]),
];

#[derive(Clone, Debug)]
enum Step {
    App(KeyPath, Option<Value>),
    Set(KeyPath, Option<Value>),
    /// A text editor adds a comment at the end of this line, and above it.
    Comment(prop::sample::Index),
    /// A text editor adds a key from a later release.
    UnknownKey,
    /// Long enough for the window to save, and to read the file.
    Wait,
}

fn step() -> impl Strategy<Value = Step> {
    let change = (select(&VALUES[..]), 0..3_usize).prop_map(|((name, values), choice)| {
        let path = KeyPath::parse(name).unwrap();
        (path, values.get(choice).map(|typed| path.key.kind.parse_typed(path.key.name, typed).unwrap()))
    });
    prop_oneof![
        3 => change.clone().prop_map(|(path, value)| Step::App(KeyPath::top(path.key), value)),
        3 => change.prop_map(|(path, value)| Step::Set(path, value)),
        2 => any::<prop::sample::Index>().prop_map(Step::Comment),
        1 => Just(Step::UnknownKey),
        1 => Just(Step::Wait),
    ]
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn no_key_and_no_comment_is_lost(steps in prop::collection::vec(step(), 1..25)) {
        let home = Home::new(&[]);
        let (file, read) = (home.file(), || std::fs::read_to_string(home.file().path).unwrap());
        std::fs::write(&file.path, "version = 1\nplaylist = [\n  'ink',\n  'sea',\n]\n").unwrap();
        let mut editor = Controls::new(home.director(Mode::Window, Flags::default())).editor;
        let mut when = When { now: Instant::now(), clock: 0.0 };
        // The app's changes reach the file when the window saves, and so win over those made until then.
        let mut expected = BTreeMap::from([("playlist".to_owned(), Value::list(["ink", "sea"]))]);
        let (mut unsaved, mut marks) = (BTreeMap::new(), Vec::new());
        for (step, number) in steps.into_iter().chain([Step::Wait]).zip(1..) {
            match step {
                Step::App(path, value) => {
                    editor.handle_command(when, EditCommand::Set(path.key, value.clone()));
                    unsaved.insert(path.to_string(), value);
                    if path.key == keys::WALLPAPER_SCENE {
                        editor.finish(when);
                        expected.append(&mut unsaved);
                    }
                }
                Step::Set(path, value) => {
                    file.save(&[(path, value.clone())]).unwrap();
                    expected.insert(path.to_string(), value);
                }
                Step::Comment(line) => {
                    let mut lines: Vec<String> = read().lines().map(String::from).collect();
                    let line = line.get_mut(&mut lines);
                    *line = format!("# above {number}.\n{line} # beside {number}.");
                    std::fs::write(&file.path, lines.join("\n") + "\n").unwrap();
                    marks.extend([format!("# above {number}."), format!("# beside {number}.")]);
                }
                Step::UnknownKey => {
                    marks.push(format!("later_{number} = true"));
                    std::fs::write(&file.path, format!("later_{number} = true\n{}", read())).unwrap();
                }
                Step::Wait => {
                    // The file's time may not have moved on since it was last seen, and its length may be the same.
                    std::fs::File::options().write(true).open(&file.path).unwrap()
                        .set_modified(std::time::UNIX_EPOCH + Duration::from_secs(number)).unwrap();
                    for _ in 0..4 {
                        when.now += Duration::from_secs(1);
                        editor.tick(when);
                        editor.finish(when);
                    }
                    expected.append(&mut unsaved);
                    prop_assert_eq!(editor.director.settings(), &home.settings());
                }
            }
        }
        let ((stored, faults), text) = (file.read().unwrap(), read());
        prop_assert!(faults.is_empty() && marks.iter().all(|mark| text.matches(mark).count() == 1), "{}", text);
        expected.retain(|_, value| value.is_some());
        let found: BTreeMap<_, _> = stored.entries().map(|(path, value)| (path.to_string(), Some(value.clone()))).collect();
        prop_assert_eq!(found, expected);
    }
}
