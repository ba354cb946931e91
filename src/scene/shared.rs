//! The form of a scene that goes into pictures and links. It has no comments, because they may be private.

use super::colour::hex;
use super::{Look, Scene, wgsl};

impl Scene {
    /// Like [`Self::to_toml`], but without the description and the look's comments.
    pub fn to_shared_toml(&self) -> String {
        let source = declarations(&self.look) + &wgsl::without_comments(&self.look.source);
        let mut scene = self.clone();
        // A shared scene ignores them anyway.
        (scene.look.source, scene.ignores_settings) = (source.into(), false);
        scene.to_document().to_string()
    }
}

/// The look's `@` lines, written from the parsed values so that no remark on such a line is copied.
fn declarations(look: &Look) -> String {
    let numbers = look.params.iter().zip(look.defaults.iter()).map(|(param, default)| {
        format!("param {} = {default:?} in {:?} to {:?}", param.name, param.range.start(), param.range.end())
    });
    let colours = look.colours.iter().map(|colour| format!("param {} = {}", colour.name, hex(colour.default)));
    let draft = look.depth.and_then(|depth| depth.draft).filter(|draft| !draft.is_for_terrain);
    let others = [
        (look.reach != 0.0).then(|| format!("reach {}", look.reach)),
        look.declared.map(|detail| format!("detail {} rows, {} levels", detail.rows, detail.levels)),
        look.declared_keys.to_text().map(|keys| format!("keyframes {keys}")),
        look.glows.then(|| "glows".into()),
        draft.map(|draft| format!("draft {}", draft.step)),
    ];
    numbers.chain(colours).chain(others.into_iter().flatten()).map(|line| format!("// @{line}\n")).collect()
}

/// Panics unless the shared form of `scene` opens as the same scene, with the same code.
#[cfg(any(test, fuzzing))]
impl Scene {
    pub fn assert_survives_sharing(&self) {
        let text = self.to_shared_toml();
        let shared = Self::from_toml(&text).expect("a shared scene opens");
        let tokens = |look: &Look| -> Vec<String> {
            wgsl::Code::new(&look.source).tokens.iter().map(|token| token.text.into()).collect()
        };
        assert_eq!(tokens(&shared.look), tokens(&self.look));
        let mut look = self.look.clone();
        (look.name, look.lines_above) = (shared.look.name.clone(), shared.look.lines_above);
        look.warnings.clear();
        if !look.is_built_in {
            // These are comments too.
            look.params.iter_mut().for_each(|param| param.help.clear());
            look.colours.iter_mut().for_each(|colour| colour.help.clear());
        }
        look.source = shared.look.source.clone();
        assert_eq!((&shared.look, &shared.credit, &shared.fields), (&look, &self.credit, &self.fields));
        assert_eq!(shared.description, "");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: &str = "# secret title
credit = \"By Ann # all rights\\n'''\"
wgsl = '''
// secret
// @param glow = 0.5 in 0 to 2  secret
//@PARAM tint = #c84 secret
// @todo secret
// @detail secret
// @detail 500 rows, 50 levels secret
// @glows secret
// @draft 3 secret
/* secret /* secret */
// @reach 0.1
   secret */ fn look(at: vec2f) -> vec3f { // secret\u{2028}    let/*secret*/a = 1.0 //**/ secret
        / 2.0;

    // secret
    return drafted(at);
} /* secret'''
params.glow = 2 # secret
[[field]]";

    #[test]
    fn declarations_and_credit_are_shared_but_no_comment_is() {
        let scene = Scene::from_toml(SCENE).unwrap();
        scene.assert_survives_sharing();
        let shared = scene.to_shared_toml();
        assert!(!shared.contains("secret") && shared.contains("By Ann"), "{shared}");
        let expected = "// @param glow = 0.5 in 0.0 to 2.0\n// @param tint = #cc8844\n// @reach 0.1\n\
            // @detail 500 rows, 50 levels\n// @glows\n// @draft 3\n\
            fn look(at: vec2f) -> vec3f {\n    let a = 1.0\n        / 2.0;\n\n    return drafted(at);\n}\n";
        assert_eq!(&*Scene::from_toml(&shared).unwrap().look.source, expected);
    }

    #[test]
    fn the_users_own_file_keeps_its_comments() {
        let scene = Scene::from_toml(SCENE).unwrap();
        let saved = Scene::from_toml(&scene.to_toml()).unwrap();
        assert_eq!((saved.description, saved.look.source), (scene.description, scene.look.source));
    }

    #[test]
    fn a_copy_of_any_built_in_look_survives_sharing() {
        for name in Scene::built_in_names() {
            let mut scene = Scene::built_in(name).unwrap();
            scene.look.is_built_in = false;
            scene.assert_survives_sharing();
        }
    }
}
