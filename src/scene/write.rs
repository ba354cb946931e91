//! Writing a scene as a file that reads back the same.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use super::Scene;
use super::param::ColourParam;
use super::parse::VERSION;
use crate::field::Field;

impl Scene {
    pub fn to_toml(&self) -> String {
        let mut file = DocumentMut::new();
        file["version"] = value(VERSION);
        // The file may be put anywhere, so a look of the user's is named by its whole path.
        let look = self.look.file().map(|path| std::path::absolute(path).unwrap_or(path.into()).display().to_string());
        file["look"] = value(look.as_ref().unwrap_or(&self.look.name));
        file["palette"] = value(self.palette.to_string());
        file["seed"] = value(i64::from(self.seed));
        for (key, number) in
            [("start", self.start), ("speed", self.speed), ("zoom", self.zoom), ("brightness", self.brightness)]
        {
            file[key] = value(number);
        }
        let mut params: Table = self.look.params.iter().map(|param| (&param.name, param.value)).collect();
        for ColourParam { name, value: [red, green, blue] } in &self.look.colours {
            params[name] = value(format!("#{red:02x}{green:02x}{blue:02x}"));
        }
        file["params"] = Item::Table(params);
        if let Some(camera) = self.camera {
            file["camera"] = Item::Table(camera.to_table());
        }
        file["field"] =
            Item::ArrayOfTables(self.fields.iter().map(|field| self.field_table(field)).collect::<ArrayOfTables>());
        format!("# {}\n{file}", self.description)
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
}
