//! What a user has changed in a scene, kept apart from it so that it outlives edits to the scene's files.

use std::collections::BTreeMap;

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::list_comments::keep_list_comments;
use super::param::SOUND_NAMES;
use super::table::{as_written, table_within};
use super::{NO_FILES, Scene};

/// For keys of the scene's file, like `params.folds` or `field.2.speed`: the value there, and the user's.
#[derive(Clone, Debug, Default)]
pub struct Tuning(BTreeMap<String, [Value; 2]>);

impl Tuning {
    pub fn between(written: &Scene, tuned: &Scene) -> Self {
        let mut before = values(written);
        let changed = |(key, now): (String, Value)| {
            before.remove(&key).filter(|was| !is_same(was, &now)).map(|was| (key, [was, now]))
        };
        Self(values(tuned).into_iter().filter_map(changed).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A key that has changed in the file since, or no longer allows the user's value, stays as it is. A built-in scene
    /// changes with a release and not by the user's edit, so there the user's value holds.
    pub fn applied_to(&self, written: &Scene) -> Scene {
        if self.is_empty() {
            return written.clone();
        }
        let present = values(written);
        let is_built_in = written.files.is_empty()
            && !written.is_snapshot
            && Scene::built_in_names().any(|name| name == written.name);
        let holding =
            self.0.iter().filter(|(key, [was, _])| present.get(*key).is_some_and(|is| is_built_in || is_same(is, was)));
        let holding: Vec<_> = holding.map(|(key, [_, now])| (key.as_str(), now)).collect();
        with_values(written, &holding).unwrap_or_else(|| {
            holding.iter().fold(written.clone(), |scene, &change| with_values(&scene, &[change]).unwrap_or(scene))
        })
    }

    /// Sets these keys in a scene's file, and leaves the rest of it alone.
    pub fn write_into(&self, file: &mut DocumentMut) {
        // A scene whose look reads no field may leave its one field out.
        if self.0.keys().any(|key| key.starts_with("field."))
            && !file.contains_key(as_written(file.as_table(), "field"))
        {
            file["field"] = Item::ArrayOfTables([Table::new()].into_iter().collect());
        }
        self.0.iter().for_each(|(key, [_, now])| _ = set(file.as_item_mut(), key, now));
    }

    pub fn to_table(&self) -> Table {
        self.0.iter().map(|(key, pair)| (key, pair.iter().cloned().collect::<Array>())).collect()
    }

    pub fn from_table(table: &dyn TableLike) -> Self {
        let pair = |item: &Item| item.as_array()?.iter().cloned().collect::<Vec<_>>().try_into().ok();
        Self(table.iter().filter_map(|(key, item)| Some((key.to_owned(), pair(item)?))).collect())
    }
}

fn is_same(one: &Value, other: &Value) -> bool {
    one.to_string().trim() == other.to_string().trim()
}

fn values(scene: &Scene) -> BTreeMap<String, Value> {
    fn collect(item: &Item, path: String, found: &mut BTreeMap<String, Value>) {
        let within =
            |key: &dyn std::fmt::Display| if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
        if let Some(table) = item.as_table_like() {
            table.iter().for_each(|(key, item)| collect(item, within(&key), found));
        } else if let Some(tables) = item.as_array_of_tables() {
            (0..tables.len()).for_each(|index| collect(&item[index], within(&index), found));
        } else {
            found.extend(item.as_value().map(|value| (path, value.clone())));
        }
    }
    let mut found = BTreeMap::new();
    collect(scene.to_document().as_item(), String::new(), &mut found);
    found.retain(|key, _| !["look", "wgsl"].contains(&key.as_str()));
    // The file leaves out a binding of zero, which the user can change too.
    for param in &scene.look.params {
        let binding = |(part, gain): (&str, f64)| (format!("sound.{}.{part}", param.name), gain.into());
        found.extend(SOUND_NAMES.into_iter().zip(param.sound_gains).map(binding));
    }
    found
}

/// Applies the changes to the scene's TOML and parses that again, so that they are validated like any file.
fn with_values(scene: &Scene, changes: &[(&str, &Value)]) -> Option<Scene> {
    let mut file = scene.to_document();
    changes.iter().try_for_each(|(key, value)| set(file.as_item_mut(), key, value))?;
    let read = Scene::parse(&scene.name, "", &file.to_string(), NO_FILES).ok()?;
    let Scene { description, mut look, files, is_snapshot, .. } = scene.clone();
    look.params = read.look.params.clone();
    look.colours = read.look.colours.clone();
    Some(Scene { description, look, files, is_snapshot, ..read })
}

fn set(item: &mut Item, path: &str, value: &Value) -> Option<()> {
    let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
    if let Ok(index) = first.parse::<usize>() {
        return set(item.get_mut(index)?, rest?, value);
    }
    match rest {
        Some(rest) => set(table_within(item, first)?, rest, value),
        None => {
            let table = item.as_table_like_mut()?;
            let key = as_written(table, first).to_owned();
            let mut value = keep_list_comments(table, &key, Some(value.clone()))?;
            let slot = table.entry(&key).or_insert(Item::None);
            *value.decor_mut() = slot.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *slot = Item::Value(value);
            Some(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scene(params: &str, rest: &str) -> Scene {
        let declared: String = params.split(',').map(|param| format!("// @param {param}\n")).collect();
        Scene::from_toml(&format!("wgsl = '''\n{declared}'''\n{rest}")).unwrap()
    }

    #[test]
    fn it_outlives_edits_to_the_file_but_for_those_that_overrule_it() {
        let written = scene("a = 1 in 0 to 9,b = 1 in 0 to 9,c = 1 in 0 to 9,d = 1 in 0 to 9,e = #123", "[[field]]");
        let mut tuned = written.clone();
        tuned.look.params.iter_mut().for_each(|param| param.value = 8.0);
        (tuned.look.colours[0].value, tuned.fields[0].drift, tuned.seed) = ([9; 3], [0.1, 0.0], 4);
        let stored: DocumentMut = Tuning::between(&written, &tuned).to_table().to_string().parse().unwrap();
        let tuning = Tuning::from_table(stored.as_table());
        assert_eq!(tuning.applied_to(&written), tuned);

        // One is new, `b` has another default, `c` another range, and `d` is gone.
        let edited =
            scene("new = 3 in 0 to 9,a = 1 in 0 to 9,b = 2 in 0 to 9,c = 1 in 0 to 5", "[[field]]\noctaves = 2");
        let Scene { look, fields, seed, .. } = tuning.applied_to(&edited);
        assert_eq!(look.params.iter().map(|param| param.value).collect::<Vec<_>>(), [3.0, 8.0, 2.0, 1.0]);
        assert_eq!((fields[0].drift, fields[0].octaves, seed), ([0.1, 0.0], 2, 4));
    }

    #[test]
    fn the_tuning_of_a_built_in_scene_outlives_a_change_of_its_values() {
        let stored: DocumentMut = "'params.snow' = [0.5, 0.9]".parse().unwrap();
        let tuned = Tuning::from_table(stored.as_table()).applied_to(&Scene::built_in("range").unwrap());
        assert_eq!(tuned.look.params[0].value, 0.9);
    }

    #[test]
    fn a_tuned_field_is_added_to_a_file_that_has_none() {
        let text = "wgsl = 'fn look() {}'\n";
        let written = Scene::from_toml(text).unwrap();
        let mut tuned = written.clone();
        tuned.fields[0].octaves = 7;
        let mut file: DocumentMut = text.parse().unwrap();
        Tuning::between(&written, &tuned).write_into(&mut file);
        assert_eq!(Scene::from_toml(&file.to_string()).unwrap(), tuned);
    }

    #[test]
    fn a_sound_binding_can_be_added_and_removed() {
        for bound in ["", "sound = { sheen = { bass = 1 } }", "[sound]\nsheen.bass = 1"] {
            let text = format!("look = 'silk'\nfield = [{{}}]\n{bound}\n");
            let written = Scene::from_toml(&text).unwrap();
            let mut tuned = written.clone();
            (tuned.look.params[0].sound_gains[3], tuned.look.params[2].sound_gains[0]) = (-4.0, 0.0);
            let (tuning, mut file) = (Tuning::between(&written, &tuned), text.parse().unwrap());
            tuning.write_into(&mut file);
            assert_eq!(
                [tuning.applied_to(&written), Scene::from_toml(&file.to_string()).unwrap()],
                [tuned.clone(), tuned]
            );
        }
    }

    #[test]
    fn comments_inside_a_palette_list_are_kept() {
        let text = "palette = [\n  'red', # from the logo\n  'blue',\n]\n[[field]]\n";
        let tuned = Scene::from_toml("palette = 'moss'\n[[field]]").unwrap();
        let mut file: DocumentMut = text.parse().unwrap();
        Tuning::between(&Scene::from_toml(text).unwrap(), &tuned).write_into(&mut file);
        assert!(file.to_string().starts_with("# from the logo\npalette = \"#07110b "), "{file}");
    }

    #[test]
    fn it_is_written_into_a_file_as_the_user_laid_that_out() {
        let text = "# Mine.\nlook = 'silk'\nSeed = 1 # lucky\nfield = [{}, { Speed = 0.5 }]\n";
        let written = Scene::from_toml(text).unwrap();
        let mut tuned = Scene { seed: 2, ..written.clone() };
        (tuned.look.params[0].value, tuned.fields[0].octaves, tuned.fields[1].speed) = (9.0, 7, 0.25);
        let mut file: DocumentMut = text.parse().unwrap();
        Tuning::between(&written, &tuned).write_into(&mut file);
        assert_eq!(Scene::from_toml(&file.to_string()).unwrap(), tuned);
        assert!(file.to_string().starts_with("# Mine.\nlook = 'silk'\nSeed = 2 # lucky\n"), "{file}");
    }
}
