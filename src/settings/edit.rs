//! Changing one key of a TOML document, and nothing else in it.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use crate::platform::monitor::MonitorName;
use crate::scene::list_comments::{keep_list_comments, text};
use crate::scene::table::{as_written, table_within};

/// Changes a key of the table that the names in `within` lead to. No `value` removes it. Returns false, and changes
/// nothing, if a value needs a table where something else is.
pub fn change(document: &mut DocumentMut, within: &[&str], key: &str, value: Option<Value>) -> bool {
    let table = within.iter().try_fold(document.as_item_mut(), |parent, name| {
        let entries = parent.as_table_like()?;
        let written =
            entries.iter().map(|(written, _)| written).find(|it| MonitorName::new(it) == MonitorName::new(name));
        let written = written.map(String::from).or(value.is_some().then(|| (*name).into()))?;
        table_within(parent, &written)
    });
    let Some(table) = table.and_then(Item::as_table_like_mut) else { return value.is_none() };
    let key = &as_written(table, key).to_owned();
    let value = keep_list_comments(table, key, value);
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => _ = table.insert(key, Item::Value(value)),
        (None, _) => {
            let trailing_comments = remove_keeping_comments(table, key) + &text(Some(document.trailing()));
            document.set_trailing(trailing_comments);
        }
    }
    true
}

/// The parser attaches the comments above and beside a key to that key, so removing it would remove them. They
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
