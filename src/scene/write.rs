//! Writing a scene as a file that reads back the same.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use super::Scene;
use super::colour::hex;
use super::param::{Param, SOUND_NAMES};
use super::parse::VERSION;
use crate::field::Field;

impl Scene {
    /// For the user's own files, so comments are kept; see also [`Self::to_shared_toml`]. It names no other
    /// file: a look of the user's is written into it.
    pub fn to_toml(&self) -> String {
        self.with_description(&self.to_document())
    }

    /// For a scene that is kept beside the file of its look.
    pub fn to_toml_naming(&self, look_file: &str) -> String {
        let mut file = self.to_document();
        file.remove("wgsl");
        file["look"] = value(look_file);
        self.with_description(&file)
    }

    fn with_description(&self, file: &DocumentMut) -> String {
        format!("# {}\n{file}", self.description)
    }

    pub(super) fn to_document(&self) -> DocumentMut {
        let mut file = DocumentMut::new();
        file["version"] = value(VERSION);
        if let Some(credit) = &self.credit {
            file["credit"] = value(credit);
        }
        if self.look.is_built_in {
            file["look"] = value(&self.look.name);
        }
        file["palette"] = value(self.palette.to_string());
        file["seed"] = value(i64::from(self.seed));
        for (key, number) in
            [("start", self.start), ("speed", self.speed), ("zoom", self.zoom), ("brightness", self.brightness)]
        {
            file[key] = value(number);
        }
        if self.ignores_settings {
            file["ignore_settings"] = value(true);
        }
        if !self.look.is_built_in {
            file["wgsl"] = value(self.look.source.replace("\r\n", "\n"));
        }
        let mut params: Table = self.look.params.iter().map(|param| (&param.name, param.value)).collect();
        for colour in &self.look.colours {
            params[&colour.name] = value(hex(colour.value));
        }
        file["params"] = Item::Table(params);
        let gains =
            |param: &Param| SOUND_NAMES.into_iter().zip(param.sound_gains).filter(|&(_, gain)| gain != 0.0).collect();
        let bindings = self.look.params.iter().map(|param| (&param.name, gains(param)));
        let bindings: Table = bindings.filter(|(_, gains): &(_, InlineTable)| !gains.is_empty()).collect();
        if !bindings.is_empty() {
            file["sound"] = Item::Table(bindings);
        }
        if let Some(camera) = self.camera {
            file["camera"] = Item::Table(camera.to_table());
        }
        if let Some(sky) = self.sky {
            file["sky"] = Item::Table(sky.to_table());
        }
        file["field"] =
            Item::ArrayOfTables(self.fields.iter().map(|field| self.field_table(field)).collect::<ArrayOfTables>());
        file
    }

    fn field_table(&self, field: &Field) -> Table {
        let mut table = Table::new();
        if let Some(name) = &field.name {
            table["name"] = value(name);
        }
        table["fractal"] = value(field.fractal.name());
        table["octaves"] = value(field.octaves as i64);
        for (key, number) in [
            ("frequency", field.frequency),
            ("lacunarity", field.lacunarity),
            ("persistence", field.persistence),
            ("speed", field.speed),
        ] {
            table[key] = value(number);
        }
        for (key, numbers) in [("drift", &field.drift[..]), ("stretch", &field.stretch), ("offset", &field.offset)] {
            table[key] = value(numbers.iter().copied().collect::<Array>());
        }
        if self.look.reads_ground() {
            table["reach"] = value(field.reach);
        }
        if let Some(warp) = field.warp {
            let named =
                |(axis, source): (&'static str, Option<usize>)| Some((axis, self.fields[source?].name.as_deref()?));
            let mut entries: InlineTable = ["x", "y"].into_iter().zip(warp.sources).filter_map(named).collect();
            entries.insert("strength", warp.strength.into());
            table["warp"] = value(entries);
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_scene_reads_back_the_same() {
        for scene in Scene::built_in_names().map(Scene::built_in) {
            let scene = Scene {
                name: "test".into(),
                start: 1.0 / 3.0,
                speed: 0.7,
                zoom: 1.3,
                brightness: 0.9,
                ..scene.unwrap()
            };
            assert_eq!(Scene::from_toml(&scene.to_toml()).unwrap(), scene);
        }
    }

    #[test]
    fn a_look_of_the_users_is_written_whole_and_its_path_is_not() {
        let source = "// @param a = 1 in 0 to 2\r\n// ''' \"\"\" \\ é\r\nfn look() {}\r\n";
        let files = crate::scene::Texts(|name: &str| name.ends_with(".wgsl").then(|| source.to_owned()));
        let text = Scene::parse("", "", "look = '/home/me/a.wgsl'\nparams.a = 2\n[[field]]", &files).unwrap().to_toml();
        let look = Scene::from_toml(&text).unwrap().look;
        assert_eq!((&*look.source, look.params[0].value), (source.replace('\r', "").as_str(), 2.0));
        assert!(!text.contains("/home") && look.file().is_none(), "{text}");
    }
}
