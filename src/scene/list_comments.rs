//! Keeping the comments inside a multi-line TOML list when its items change.

use toml_edit::{Array, Item, RawString, TableLike, Value};

const USUAL_INDENT: &str = "    ";

/// If `key` holds a list with comments in it, they move into the new list, or above the key if `value` is no list.
pub fn keep_list_comments(table: &mut dyn TableLike, key: &str, value: Option<Value>) -> Option<Value> {
    let Some(comments) = table.get(key).and_then(Item::as_array).and_then(ListComments::of) else { return value };
    if let Some(Value::Array(list)) = value {
        return Some(comments.put_into(list).into());
    }
    if let Some(mut key) = table.key_mut(key) {
        let above = text(key.leaf_decor().prefix());
        let indent = above.rsplit('\n').next().unwrap_or_default();
        let lines: String = comments.into_lines().map(|comment| format!("{comment}\n{indent}")).collect();
        key.leaf_decor_mut().set_prefix(format!("{above}{lines}"));
    }
    value
}

/// The white space and comments before or after an item.
pub fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

struct ItemComments {
    /// The item in lower case, because the names of scenes and palettes may be in any case.
    name: String,
    above: Vec<String>,
    beside: Option<String>,
}

struct ListComments {
    beside_opening_bracket: Option<String>,
    items: Vec<ItemComments>,
    at_end: Vec<String>,
    indent: String,
}

impl ListComments {
    /// `None` if the list has no comments.
    fn of(list: &Array) -> Option<Self> {
        // The white space and comments before each item, and then those after the last item.
        let (mut gaps, mut gap) = (Vec::new(), String::new());
        for value in list {
            gaps.push(gap + &text(value.decor().prefix()));
            gap = text(value.decor().suffix());
        }
        gaps.push(gap + &text(Some(list.trailing())));
        if !gaps.iter().any(|gap| gap.contains('#')) {
            return None;
        }
        let indent = gaps[..list.len()].iter().find_map(|gap| gap.rsplit_once('\n'));
        let indent = indent.map_or(USUAL_INDENT, |(_, indent)| indent).to_owned();

        // A comment on a gap's first line is beside what came before the gap.
        let beside = |gap: &String| gap.lines().next().and_then(comment);
        let own_lines = |gap: &String| gap.lines().skip(1).filter_map(comment).collect();
        let items = list.iter().zip(gaps.windows(2)).map(|(value, gaps)| ItemComments {
            name: name_of(value),
            above: own_lines(&gaps[0]),
            beside: beside(&gaps[1]),
        });
        Some(Self {
            beside_opening_bracket: beside(&gaps[0]),
            items: items.collect(),
            at_end: own_lines(&gaps[list.len()]),
            indent,
        })
    }

    /// Lays `list` out with one item on each line. An item that stays keeps its comments, and the comments of the
    /// items that are gone move to the end of the list.
    fn put_into(mut self, mut list: Array) -> Array {
        let indent = self.indent.clone();
        let on_same_line = |comment: Option<String>| comment.map(|comment| format!(" {comment}")).unwrap_or_default();
        let on_own_line = |comment: String| format!("\n{indent}{comment}");
        let mut beside_previous = self.beside_opening_bracket.take();
        for value in list.iter_mut() {
            let place = self.items.iter().position(|item| item.name == name_of(value));
            let (above, beside) =
                place.map(|place| self.items.remove(place)).map(|item| (item.above, item.beside)).unwrap_or_default();
            let above: String = above.into_iter().map(on_own_line).collect();
            let previous = on_same_line(std::mem::replace(&mut beside_previous, beside));
            value.decor_mut().set_prefix(format!("{previous}{above}\n{indent}"));
            value.decor_mut().set_suffix("");
        }
        let remaining: String = self.into_lines().map(on_own_line).collect();
        list.set_trailing(format!("{}{remaining}\n", on_same_line(beside_previous)));
        list.set_trailing_comma(true);
        list
    }

    /// Every comment, in order.
    fn into_lines(self) -> impl Iterator<Item = String> {
        let of_items = self.items.into_iter().flat_map(|item| item.above.into_iter().chain(item.beside));
        self.beside_opening_bracket.into_iter().chain(of_items).chain(self.at_end)
    }
}

fn comment(line: &str) -> Option<String> {
    Some(line.trim()).filter(|line| line.starts_with('#')).map(String::from)
}

fn name_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_lowercase()
}
