//! Changing one key of a TOML document, and nothing else in it.

use toml_edit::{DocumentMut, Item, RawString, TableLike, Value};

use super::list_comments::ListComments;
use crate::scene::table::as_written;

/// In the table called `within`, or at the top. No `value` removes it.
pub fn change(document: &mut DocumentMut, within: Option<&str>, key: &str, value: Option<Value>) {
    let table: Option<&mut dyn TableLike> = match within {
        Some(name) => document.get_mut(name).and_then(Item::as_table_like_mut),
        None => Some(document.as_table_mut()),
    };
    let Some(table) = table else { return };
    let key = &as_written(table, key).to_owned();
    let value = keep_list_comments(table, key, value);
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => _ = table.insert(key, Item::Value(value)),
        (None, _) => {
            let homeless = remove_keeping_comments(table, key) + &text(Some(document.trailing()));
            document.set_trailing(homeless);
        }
    }
}

/// If `key` holds a list with comments in it, they move into the new list, or above the key if `value` is no list.
fn keep_list_comments(table: &mut dyn TableLike, key: &str, value: Option<Value>) -> Option<Value> {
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

/// The comments above and beside a key belong to it in the parser's eyes, and would go with it. They
/// pass to the next key, or if there is none, are returned.
fn remove_keeping_comments(table: &mut dyn TableLike, key: &str) -> String {
    let next = table.iter().skip_while(|(known, _)| *known != key).nth(1);
    let next = next.filter(|(_, item)| item.is_value()).map(|(next, _)| next.to_owned());
    let above = text(table.key(key).and_then(|key| key.leaf_decor().prefix()));
    let beside = text(table.remove(key).as_ref().and_then(Item::as_value).and_then(|value| value.decor().suffix()));
    let comments = above + beside.trim() + if beside.trim().is_empty() { "" } else { "\n" };
    let Some(mut next) = next.and_then(|next| table.key_mut(&next)) else {
        return if comments.contains('#') { comments } else { String::new() };
    };
    let joined = comments + &text(next.leaf_decor().prefix());
    next.leaf_decor_mut().set_prefix(joined);
    String::new()
}

pub(super) fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}
