//! The views for editing and exporting.

use super::*;
use crate::export::background::Animation;

#[test]
fn a_slider_changes_its_own_number_and_no_other() {
    let (mut harness, tuned) = (app(Tab::Edit, ""), scene_status("").tuned);
    let mut expected = tuned.clone();
    expected.look.params[1].value = 0.25;
    harness.get_by_role_and_label(Role::SpinButton, "Depth").click();
    harness.run();
    harness.event(Event::Text("0,25".into()));
    harness.key_press(Key::Enter);
    assert_eq!(commands(&mut harness, &[]).pop(), Some(EditCommand::Edit(expected.into())));

    let bound = tuned.look.params.iter().position(|param| param.sound_gains[0] != 0.0).unwrap();
    click(&mut harness, &["Sound"]);
    harness.get_all_by_label_contains(": follows bass").next().unwrap().click();
    harness.run();
    let mut expected = tuned;
    expected.look.params[bound].sound_gains[0] = 0.0;
    assert_eq!(slide(&mut harness, "Bass"), EditCommand::Edit(expected.into()));
}

#[test]
fn passing_through_a_number_without_typing_leaves_all_its_digits() {
    let mut harness = app(Tab::Edit, "");
    click(&mut harness, &["Noise", "Push x"]);
    for label in ["Frequency", "Rate of change"] {
        harness.get_by_role_and_label(Role::SpinButton, label).click();
        harness.run();
        harness.key_press(Key::Enter);
        assert_eq!(commands(&mut harness, &[]), []);
    }
}

#[test]
fn a_pasted_palette_applies_at_once_and_a_typed_one_on_enter() {
    let mut harness = app(Tab::Edit, "");
    click(&mut harness, &["Colours"]);
    harness.get_by_role(Role::MultilineTextInput).focus();
    harness.run();
    let pasted = "GIMP Palette\n1 2 3\n4 5 6";
    harness.event(Event::Paste(pasted.into()));
    assert_eq!(commands(&mut harness, &[]), [EditCommand::Palette(Some(pasted.into()))]);
    harness.event(Event::Text("red blue".into()));
    assert_eq!(commands(&mut harness, &[]), []);
    harness.key_press(Key::Enter);
    assert_eq!(commands(&mut harness, &[]), [EditCommand::Palette(Some("red blue".into()))]);
}

#[test]
fn a_stop_is_edited_with_the_picker() {
    let (mut harness, palette) = (app(Tab::Edit, ""), scene_status("").tuned.palette);
    assert_eq!(click(&mut harness, &["Colours", "Colour 2"]), []);
    let middle = harness.get_by_label("Colour 2").rect().left_bottom() + vec2(60.0, 150.0);
    for pressed in [true, false] {
        harness.event(press(middle, pressed));
        harness.step();
    }
    let Some(EditCommand::Recolour(edited)) = commands(&mut harness, &[]).pop() else { panic!() };
    let changed: Vec<bool> = edited.stops().zip(palette.stops()).map(|(now, was)| now != was).collect();
    assert_eq!(changed, [false, true, false, false, false]);
}

#[test]
fn naming_and_deleting_ask_first() {
    let mut harness = app(Tab::Edit, "");
    assert_eq!(commands(&mut harness, &["Save", "Revert"]), [EditCommand::Save, EditCommand::Reset]);
    assert_eq!(click(&mut harness, &["Delete…", "Cancel", "Rename…"]), []);
    assert!(harness.get_by_role(Role::TextInput).is_focused());
    harness.event(Event::Text("y".into()));
    harness.key_press(Key::Enter);
    let renaming = EditCommand::Rename { file: "scenes/silk.toml".into(), name: "silky".into() };
    assert_eq!(commands(&mut harness, &[]), [renaming]);
}

#[test]
fn a_dialog_acts_on_the_scene_that_it_was_opened_for() {
    let first = scene_status("");
    let mut second = first.clone();
    (second.tuned.name, second.tuned.files) = ("other".into(), vec!["scenes/other.toml".into()]);
    second.playing = second.tuned.clone().into();
    let (file, scene) = (first.tuned.files[0].clone(), first.playing.clone());
    for (opening, confirming, expected) in [
        ("Delete…", "Delete", EditCommand::Delete(file.clone())),
        ("Rename…", "Rename", EditCommand::Rename { file, name: "silk".into() }),
        ("Save as…", "Save scene", EditCommand::SaveAs { scene, name: "my-silk".into(), mode: None }),
    ] {
        let mut harness = app(Tab::Edit, "");
        assert_eq!(click(&mut harness, &[opening]), []);
        harness.state_mut().scene = second.clone();
        harness.run_steps(3);
        assert_eq!(commands(&mut harness, &[confirming]), [expected]);
    }
}

#[test]
fn an_export_takes_what_was_chosen_and_can_be_cancelled() {
    let mut harness = app(Tab::Export, "page = 'https://a.test/'");
    let picture = Export { size: [7680, 4320], extension: "jpg", animation: None };
    assert_eq!(click(&mut harness, &["8K", "JPEG", "Save to my pictures"]), [Action::Export(picture)]);
    for (labels, extension, fps, is_loop) in
        [(["Video", "60 fps"], "mp4", 60.0, false), (["Loop", "GIF"], "gif", 25.0, true)]
    {
        let video =
            Export { size: [1920, 1080], extension, animation: Some(Animation { seconds: 20.0, fps, is_loop }) };
        assert_eq!(click(&mut harness, &[labels[0], labels[1], "Save to my pictures"]), [Action::Export(video)]);
    }
    harness.state_mut().panels.app.export_status = ExportStatus::Running(Some(0.25));
    harness.run();
    assert!(shows(&harness, "25%") && !shows(&harness, "Save to my pictures"));
    assert_eq!(
        click(&mut harness, &["Cancel", "Copy link"]),
        [Action::CancelExport, Action::CopyLink("https://a.test/".into())]
    );

    harness.state_mut().scene.settings.page = None;
    assert!(click(&mut harness, &["Copy link"]).is_empty() && shows(&harness, "This build has no web page"));
}
