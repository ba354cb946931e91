//! Changing one key of a TOML document, and nothing else in it.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use crate::scene::list_comments::{keep_list_comments, text};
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
